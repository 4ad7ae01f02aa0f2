//! A branch as one self-contained web page.
//!
//! Session text reaches the page only as JSON, with its secrets masked, and the scripts only ever make text
//! nodes of it. The large parts have elements of their own, so that they are parsed when first needed.

mod changes;
mod dropped;
mod entries;
mod outline;
mod pointers;
mod recaps;
mod summary;
mod text;
mod thresholds;

use std::collections::{HashMap, HashSet};

use pifold_fold::text::quote;
use pifold_fold::{Fold, History, Params, Policy};
use pifold_session::{Body, Branch, Position, Role, Session};
use serde_json::{Value, json};

use self::summary::Summary;
use crate::trace::PART_NAMES;
use crate::{Cut, Losses, Tariff, Trace, replay, simulate_under};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(
    include_str!("page/page.css"),
    include_str!("page/plot.css"),
    include_str!("page/decisions.css"),
    include_str!("page/text.css"),
    include_str!("page/entry.css")
);
/// Modules, each after those that it imports.
const SCRIPTS: &[&str] = &[
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/place.js"),
    include_str!("page/pointers.js"),
    include_str!("page/commands.js"),
    include_str!("page/entry.js"),
    include_str!("page/geometry.js"),
    include_str!("page/turn.js"),
    include_str!("page/marks.js"),
    include_str!("page/chart.js"),
    include_str!("page/sections.js"),
    include_str!("page/recaps.js"),
    include_str!("page/summary.js"),
    include_str!("page/dropped.js"),
    include_str!("page/changes.js"),
    include_str!("page/detail.js"),
    include_str!("page/list.js"),
    include_str!("page/figures.js"),
    include_str!("page/main.js"),
];
const TITLE_WIDTH: usize = 80;

/// The page for `branch` of `session`: as it was recorded, or as it would have gone under `params`.
pub fn report(session: &Session, branch: &Branch, params: Option<&Params>) -> String {
    report_under(session, branch, params.cloned().map(Policy::new).as_ref())
}

/// Likewise, under a whole policy.
pub fn report_under(session: &Session, branch: &Branch, policy: Option<&Policy>) -> String {
    let simulated = policy.map(|policy| simulate_under(branch, policy));
    let shown = simulated.as_ref().unwrap_or(branch);
    let trace = Trace::of(shown);
    let (cuts, fold) = (Cut::all(shown), Fold::of(shown));
    let header = session.header().cloned().unwrap_or_default();
    let turns = trace.requests.iter().zip(thresholds::all(shown, &trace, policy));
    let turns =
        turns.map(|(turn, threshold)| json!([turn.reply, turn.size, turn.cached, turn.parts, threshold]));
    let tariff = Tariff::of(branch);
    let totals = |trace: &Trace| {
        let mut totals = json!(trace.totals());
        totals["dollars"] = json!(tariff.dollars(trace));
        totals
    };
    let overview = json!({
        "title": title(fold.history()),
        "session": header.id,
        "cwd": header.cwd,
        "started": header.timestamp,
        "entries": shown.end().index(),
        "totals": totals(&trace),
        "simulation": policy.map(|policy| {
            json!({
                "window": policy.params.window,
                "recorded": totals(&Trace::of(branch)),
                "losses": { "recorded": Losses::of(branch), "simulated": Losses::of(shown) },
            })
        }),
        "parts": PART_NAMES,
        "turns": turns.collect::<Value>(),
        "events": events(simulated.is_none().then_some(session), shown, &trace, &cuts),
    });

    let mut data = element("overview", &overview);
    let mut pointed = HashSet::new();
    let (mut old, mut start) = (Summary::default(), Position::FIRST);
    for cut in &cuts {
        let new = Summary::of(cut);
        let fields = json!({
            "text": new.text,
            "headings": new.headings().iter().map(|heading| heading.line).collect::<Value>(),
            "pointers": new.pointer_offsets(),
            "sections": changes::by_section(&old, &new),
            "replacedFrom": start,
            "names": dropped::names(fold.history(), start, cut, &old.text, &new.text),
        });
        data += &element(&format!("summary-{}", cut.number), &fields);
        pointed.extend(new.pointers.iter().map(|&(_, position)| position));
        (old, start) = (new, cut.kept_from);
    }
    data += &element("entries", &entries::all(session, fold.history(), &pointed));

    let lines = SCRIPTS.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    PAGE.replace("<!-- style -->", &format!("<style>\n{STYLE}</style>"))
        .replace("<!-- script -->", &format!("{data}<script type=\"module\">\n{script}</script>"))
}

/// With no `<` in it, the text can neither close its element nor open a comment.
fn element(id: &str, value: &Value) -> String {
    let json = value.to_string().replace('<', "\\u003c");
    format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n")
}

/// The session's name, or else the first prompt that the model was allowed to see.
fn title(history: &History) -> String {
    let name = history.branch().slots().iter().rev().find_map(|slot| match &slot.entry.body {
        Body::Name(name) if !name.trim().is_empty() => Some(name.into()),
        _ => None,
    });
    let mut visible = Position::FIRST.until(history.end()).filter_map(|at| history.visible(at));
    let title = name.or_else(|| Some(visible.find(|message| message.role == Role::User)?.prose()));
    quote::line(&title.unwrap_or("Pi session".into()), TITLE_WIDTH)
}

/// The cuts and prunes, each with its verdict if there is a session to replay.
fn events(session: Option<&Session>, branch: &Branch, trace: &Trace, cuts: &[Cut]) -> Value {
    let findings = session.map(replay).unwrap_or_default();
    let findings: HashMap<_, _> = findings.iter().map(|finding| (&finding.entry, finding)).collect();
    let cuts: HashMap<_, _> = cuts.iter().map(|cut| (&cut.entry, cut)).collect();
    let events = trace.events().iter().map(|event| {
        let entry = &branch.slots()[event.slot].entry;
        let (cut, finding) = (cuts.get(&entry.id), findings.get(&entry.id));
        let mut fields = json!(event);
        fields["slot"] = json!(event.slot);
        fields["time"] = json!(entry.timestamp);
        fields["cut"] = json!(cut.map(|cut| json!({ "number": cut.number, "keptFrom": cut.kept_from })));
        fields["replay"] =
            json!(finding.map(|found| json!({ "differs": found.differs(), "text": found.outcome() })));
        fields
    });
    events.collect()
}
