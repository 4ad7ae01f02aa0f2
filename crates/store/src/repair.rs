//! Mending the log: damaged segments are set aside, and what they lost is read again from the session files.

use std::collections::BTreeSet;
use std::ops::DerefMut;
use std::path::{Path, PathBuf};

use pifold_log::Segment;

use crate::refill::unless_unreadable;
use crate::{Archive, Error, FileId, Finding, Store};

/// What a repair did, and what it could not do.
#[derive(Debug)]
pub struct Repaired {
    /// The copies of damaged segments, by their names in `damaged/`.
    pub set_aside: Vec<String>,
    /// The session files from which something was taken in.
    pub taken_from: BTreeSet<PathBuf>,
    /// What is still wrong.
    pub findings: Vec<Finding>,
}

/// Mends what can be mended. It is safe to run again, as when a session file has come back from a backup.
///
/// `lock` gives the store. It is held for one step at a time, and not while the whole log is read, so that others
/// can use the store meanwhile. If a file or its working directory `is_excluded`, only holes in it are filled.
pub fn repair<S: DerefMut<Target = Store>>(
    lock: impl Fn() -> S,
    is_excluded: impl Fn(&Path) -> bool,
) -> Result<Repaired, Error> {
    let disk = lock().log.disk();
    let verify = || Archive::on(disk.clone())?.verify(&|_| {});
    let sound = Archive::on(disk.clone())?.sound_segments()?;
    let set_aside = lock().set_damage_aside(&sound)?;

    let mut taken_from = BTreeSet::new();
    let paths = lock().distrust_sources(&is_excluded);
    for path in paths {
        if unless_unreadable(lock().take_again(&path))? {
            taken_from.insert(path);
        }
    }
    let mut findings = verify()?;
    let wanting: BTreeSet<FileId> =
        findings.iter().filter_map(|finding| Some(finding.subject()?.file)).collect();
    if !wanting.is_empty() {
        taken_from.extend(lock().fill_holes(&wanting)?);
        findings = verify()?;
    }

    let mut store = lock();
    let Store { archive, catalog, .. } = &mut *store;
    // Rows were made from whatever could be read at the time.
    catalog.retain(|id| archive.file(id).is_some() && !wanting.contains(&id))?;
    store.refresh_catalog();
    store.finish_forgetting()?;
    // A segment from a backup may have brought a file that no scrub has seen.
    if findings.is_empty() {
        store.scrub_again()?;
    }
    Ok(Repaired { set_aside, taken_from, findings })
}

impl Store {
    fn set_damage_aside(&mut self, sound: &BTreeSet<String>) -> Result<Vec<String>, Error> {
        // The damage may be more recent than what memory holds.
        self.rewriting(|_| Ok(()))?;
        self.rewriting(|archive| archive.replace_damaged(sound))
    }

    /// Has every session file compared in full when it is next seen. Gives their paths, with those of the files
    /// that only the catalog remembers.
    fn distrust_sources(&mut self, is_excluded: &dyn Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
        self.catalog.distrust_sources();
        let unknown = self.catalog.rows.iter().filter(|(id, _)| !self.manifest.files.contains_key(id));
        let all = self.present_files().map(|file| (file.path(), self.about(file).cwd));
        let all = all.chain(unknown.map(|(_, row)| (row.path(), row.about.cwd.clone())));
        let wanted = all.filter(|(path, cwd)| !is_excluded(path) && !is_excluded(Path::new(cwd)));
        wanted.map(|(path, _)| path.to_owned()).collect()
    }

    /// Says whether the file had anything that the log lacked at its end.
    fn take_again(&mut self, path: &Path) -> Result<bool, Error> {
        let reach =
            |store: &Self| store.present_at(path).map(|file| (file.latest().number, file.latest().bytes()));
        let before = reach(self);
        self.take(path)?;
        Ok(reach(self) != before)
    }
}

impl Archive {
    /// The names of the sealed segments that have no damage.
    fn sound_segments(&self) -> Result<BTreeSet<String>, Error> {
        let damage = self.survey(&Segment::is_sealed, &|_| {})?.damage;
        let sealed = self.log.segments().iter().filter(|segment| segment.is_sealed());
        let names = sealed.map(|segment| segment.name.clone());
        Ok(names.filter(|name| damage.iter().all(|damage| damage.segment != *name)).collect())
    }

    /// Replaces each damaged segment with what is sound in it, after keeping a copy.
    fn replace_damaged(&self, sound: &BTreeSet<String>) -> Result<Vec<String>, Error> {
        let survey = self.survey(&|segment| !sound.contains(&segment.name), &|_| {})?;
        let is_damaged =
            |segment: &&Segment| survey.damage.iter().any(|damage| damage.segment == segment.name);
        let mut old: Vec<_> = self.log.segments().iter().filter(is_damaged).collect();
        let names = old.iter().map(|segment| self.log.set_aside(segment)).collect::<Result<_, _>>()?;
        // A segment from a backup may have brought forgotten lines back.
        if self.manifest.files.values().any(|file| !file.is_kept()) {
            old.extend(self.segments_with_remains()?.into_iter().filter(|segment| !is_damaged(segment)));
        }
        self.rewrite(&old, &survey.unsound)?;
        Ok(names)
    }
}
