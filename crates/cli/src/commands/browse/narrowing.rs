//! The filters. Each has a few choices, which one key goes through.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use pifold_daemon::Client;
use pifold_index::{Find, Listed};

use crate::filters::Scope;
use crate::terminal::local_time;

const DAY_SECS: i64 = 86_400;
const ROLES: [(&str, &[&str]); 4] =
    [("anyone", &[]), ("you", &["user"]), ("the agent", &["assistant"]), ("tools", &["tool", "shell"])];

pub struct Narrowing {
    /// The one that `--project` named, or else the working directory's if it has sessions.
    home_project: Option<Project>,
    project: Option<Project>,
    periods: Vec<(String, Scope)>,
    period: usize,
    role: usize,
    is_by_meaning: bool,
    /// Whether the settings allow that.
    is_meaning_on: bool,
}

#[derive(Clone)]
struct Project {
    name: String,
    /// As `--project` takes it.
    folder: PathBuf,
    /// The files of its sessions.
    paths: HashSet<String>,
}

impl Project {
    fn of<'a>(folder: PathBuf, sessions: impl IntoIterator<Item = &'a Listed>) -> Option<Self> {
        let sessions = Vec::from_iter(sessions);
        let name = sessions.first()?.project_name.clone();
        Some(Self { name, folder, paths: sessions.iter().map(|listed| listed.path.clone()).collect() })
    }
}

impl Narrowing {
    pub fn new(client: &Client, mut scope: Scope, is_meaning_on: bool) -> Result<Self> {
        let named = scope.project.take();
        let folder = named.clone().map_or_else(std::env::current_dir, Ok)?;
        let home_project = Project::of(folder.clone(), &client.sessions_of(folder.clone())?);
        ensure!(
            named.is_none() || home_project.is_some(),
            "no stored session is of the project {}; `pifold sessions` lists them",
            folder.display()
        );
        let last = |days: i64| Scope {
            since_secs: Some(Timestamp::now().as_second() - days * DAY_SECS),
            ..Scope::default()
        };
        let usual = [
            ("any time", Scope::default()),
            ("last day", last(1)),
            ("last week", last(7)),
            ("last month", last(31)),
        ];
        let mut periods = Vec::from(usual.map(|(name, scope)| (name.to_owned(), scope)));
        let mut period = 0;
        if scope != Scope::default() {
            period = periods.len();
            periods.push((described(&scope), scope));
        }
        let project = named.and(home_project.clone());
        Ok(Self { home_project, project, periods, period, role: 0, is_by_meaning: false, is_meaning_on })
    }

    /// From all projects to this one, or outside any to that of the `chosen` session, and back.
    pub fn next_project(&mut self, sessions: &[Listed], chosen: Option<&str>) {
        if self.project.take().is_some() {
            return;
        }
        let of_chosen =
            |root: &str| Project::of(root.into(), sessions.iter().filter(|it| it.project == root));
        self.project = self.home_project.clone().or_else(|| of_chosen(chosen?));
    }

    pub fn next_period(&mut self) {
        self.period = (self.period + 1) % self.periods.len();
    }

    pub fn next_role(&mut self) {
        self.role = (self.role + 1) % ROLES.len();
    }

    pub fn switch_meaning(&mut self) {
        self.is_by_meaning = !self.is_by_meaning;
    }

    /// For each filter its key, its choice, and whether that is other than the usual one.
    pub fn labels(&self) -> [(&'static str, String, bool); 4] {
        let project = self.project.as_ref().map_or("all projects", |project| &project.name);
        let manner = match (self.is_by_meaning, self.is_meaning_on) {
            (false, _) => "by keyword",
            (true, true) => "by meaning too",
            (true, false) => "search by meaning is off",
        };
        [
            ("tab", project.to_owned(), self.project.is_some()),
            ("^T", self.periods[self.period].0.clone(), self.period > 0),
            ("^F", format!("from {}", ROLES[self.role].0), self.role > 0),
            ("^G", manner.to_owned(), self.is_by_meaning),
        ]
    }

    pub fn admits(&self, listed: &Listed) -> bool {
        self.project.as_ref().is_none_or(|project| project.paths.contains(&listed.path))
            && self.periods[self.period].1.overlaps(&listed.started, &listed.updated)
    }

    pub fn find(&self, query: &str) -> Find {
        let scope = &self.periods[self.period].1;
        Find {
            query: query.to_owned(),
            // That another session has the same words is worth seeing here.
            has_repeats: true,
            is_keyword: !(self.is_by_meaning && self.is_meaning_on),
            project: self.project.as_ref().map(|project| project.folder.clone()),
            roles: ROLES[self.role].1.iter().map(|&role| role.to_owned()).collect(),
            since_secs: scope.since_secs,
            before_secs: scope.before_secs,
            ..Find::default()
        }
    }
}

fn described(scope: &Scope) -> String {
    let time = |secs: i64| local_time(&Timestamp::from_second(secs).unwrap_or_default().to_string());
    let since = scope.since_secs.map(|secs| format!("since {}", time(secs)));
    let until = scope.before_secs.map(|secs| format!("until {}", time(secs - 1)));
    Vec::from_iter(since.into_iter().chain(until)).join(", ")
}
