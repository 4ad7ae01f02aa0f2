//! Putting an original into a new file, without passing it through the context.

use std::path::Path;

use super::answer::{Answer, Content, Save};
use super::files::Known;
use super::read::body;
use super::seen::Seen;
use crate::Error;
use crate::protocol::Caller;

/// `bash` is not among them: a read-only mode keeps it, and limits it to commands that only look.
const WRITING_TOOLS: [&str; 7] =
    ["write", "edit", "writefile", "editfile", "createfile", "multiedit", "applypatch"];
const IMAGE_ENDINGS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

pub(super) fn file(caller: &Caller, known: &Known, target: &str) -> Result<Answer, Error> {
    let in_part =
        || Error::refused(format_args!("only parts of {} are recorded, so it is not saved", known.subject));
    save(caller, &known.subject, target, known.text.whole().ok_or_else(in_part)?.to_owned(), "utf8")
}

/// An entry's text, or its image if it has nothing else or the target is named as one.
pub(super) fn entry(caller: &Caller, entries: &[Seen], target: &str) -> Result<Answer, Error> {
    let [seen] = entries else { return Err(Error::refused("with `saveTo`, `entry` is one entry")) };
    let hidden =
        || Error::refused(format_args!("{} is hidden from the model, so it is not saved", seen.pointer()));
    let message = seen.message().ok_or_else(hidden)?;
    let ending = Path::new(target).extension().unwrap_or_default();
    let wants_image =
        message.prose().is_empty() || IMAGE_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it));
    let (data, encoding) = match message.images().next().filter(|_| wants_image) {
        Some(image) => (image.data.clone(), "base64"),
        None if message.calls().next().is_none() => (message.prose().into_owned(), "utf8"),
        None => {
            let text = |part| if let Content::Text { text } = part { Some(text) } else { None };
            (body(message).into_iter().filter_map(text).collect(), "utf8")
        }
    };
    let mut answer = save(caller, &seen.pointer(), target, data, encoding)?;
    answer.notes.extend(
        seen.is_history().then(|| "It is from another session, so its secrets are masked.".to_owned()),
    );
    Ok(answer)
}

fn save(
    caller: &Caller,
    subject: &str,
    target: &str,
    data: String,
    encoding: &'static str,
) -> Result<Answer, Error> {
    let writes =
        |tool: &String| WRITING_TOOLS.contains(&tool.to_lowercase().replace(['_', '-'], "").as_str());
    if !caller.tools.iter().any(writes) {
        return Err(Error::refused("`saveTo` is off while you have no tool that writes files"));
    }
    let done = format!("Saved {subject} to {target}");
    let save = Some(Save { path: target.to_owned(), data, encoding });
    Ok(Answer { save, ..Answer::saying(done.clone(), done) })
}
