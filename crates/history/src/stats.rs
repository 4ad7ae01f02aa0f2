//! `pifold stats`: the charges of many sessions, added up.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use pifold_index::{Error, Index, OnProgress, StoredSession};
use pifold_session::Session;
use serde::{Deserialize, Serialize};

use crate::charges::{Charge, Charges};
use crate::digest::Digest;

/// Every time zone's weeks begin on a quarter of an hour.
const QUARTER_SECS: i64 = 900;

/// Which charges to add up.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Stats {
    /// Only this project: an absolute folder in it, or its name.
    pub project: Option<PathBuf>,
    /// Only from this Unix time on.
    pub since_secs: Option<i64>,
    /// Only before this one.
    pub before_secs: Option<i64>,
    /// The name of the time zone in which weeks begin. Without it, that is the system's.
    pub time_zone: Option<String>,
}

/// What some requests came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sum {
    /// How many there were.
    pub requests: u64,
    /// How many of them record no cost.
    pub unpriced_requests: u64,
    /// What the others cost.
    pub dollars: f64,
    /// Plain input, in tokens.
    pub input: u64,
    /// Output.
    pub output: u64,
    /// Input that was read from the cache.
    pub cache_read: u64,
    /// Input that was written to it.
    pub cache_write: u64,
    /// How many more tokens would have been sent without pifold.
    pub estimated_saved_tokens: i64,
    /// And how much more they would have cost.
    pub estimated_saved_dollars: f64,
}

/// The sum of a project, a model or a week.
#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    /// Its name. That of a week is the date of its Monday.
    pub name: String,
    /// A project's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Its sum.
    #[serde(flatten)]
    pub sum: Sum,
}

/// What was spent. Each list of rows adds up to the total.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Spending {
    /// How many sessions have a part in it.
    pub sessions: usize,
    /// All of it.
    pub total: Sum,
    /// The dearest first.
    pub projects: Vec<Row>,
    /// Likewise.
    pub models: Vec<Row>,
    /// The oldest first.
    pub weeks: Vec<Row>,
    /// What the person should know, such as that some sessions are still being read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A project's name and folder.
type ProjectName = (String, String);

#[derive(Default)]
struct Tally {
    sessions: usize,
    total: Sum,
    projects: HashMap<ProjectName, Sum>,
    models: HashMap<String, Sum>,
    quarters: HashMap<i64, Sum>,
}

impl Stats {
    /// Of the stored sessions. What a fork copied counts for the oldest session that has it.
    pub fn run(&self, index: &Index, on_progress: OnProgress) -> Result<Spending, Error> {
        let notes = Vec::from_iter(index.keywords.await_intake());
        let projects = index.sessions.projects();
        let wanted =
            self.project.as_ref().map(|project| index.sessions.files_of_project(project)).transpose()?;
        let (mut tally, mut seen) = (Tally::default(), HashSet::default());
        let unpack = |_: &StoredSession, digest: Digest| digest.charges.unpack();
        let add = |session: &StoredSession, mut charges: Charges| {
            charges.all.retain(|charge| seen.insert(charge.id));
            if wanted.as_ref().is_none_or(|wanted| wanted.contains(&session.key)) {
                let name = match projects.of_file(session.file()) {
                    Some(project) => (project.name.clone(), project.root.to_string_lossy().into_owned()),
                    None => (session.about.cwd.clone(), session.about.cwd.clone()),
                };
                tally.add(name, &self.admitted(charges));
            }
        };
        index.digests.each(index.sessions.all(), on_progress, unpack, add)?;
        Ok(Spending { notes, ..tally.spending(&self.zone()) })
    }

    /// Of one session, with what it copied from another, as in Pi.
    pub fn of_session(&self, session: &Session) -> Spending {
        let charges = Charges::of(session);
        let cwd = session.header().map(|header| header.cwd.clone()).unwrap_or_default();
        let name = cwd.rsplit('/').next().unwrap_or_default().to_owned();
        let mut tally = Tally::default();
        tally.add((name, cwd), &self.admitted(charges));
        tally.spending(&self.zone())
    }

    fn admitted(&self, mut charges: Charges) -> Charges {
        charges.all.retain(|charge| {
            self.since_secs.is_none_or(|since| since <= charge.time_secs)
                && self.before_secs.is_none_or(|end| charge.time_secs < end)
        });
        charges
    }

    fn zone(&self) -> TimeZone {
        let named = self.time_zone.as_deref().and_then(|name| TimeZone::get(name).ok());
        named.unwrap_or_else(TimeZone::system)
    }
}

impl Tally {
    /// Adds the charges of one session.
    fn add(&mut self, project: ProjectName, Charges { models, all: charges }: &Charges) {
        let (mut all, mut by_model) = (Sum::default(), vec![Sum::default(); models.len()]);
        let quarter_of = |charge: &Charge| charge.time_secs.div_euclid(QUARTER_SECS);
        for run in charges.chunk_by(|one, next| quarter_of(one) == quarter_of(next)) {
            let quarter = self.quarters.entry(quarter_of(&run[0])).or_default();
            for charge in run {
                let sum = Sum::of(charge);
                all.add(&sum);
                by_model[charge.model].add(&sum);
                quarter.add(&sum);
            }
        }
        if all.requests == 0 {
            return;
        }
        self.sessions += 1;
        self.total.add(&all);
        self.projects.entry(project).or_default().add(&all);
        for (model, sum) in models.iter().zip(by_model).filter(|(_, sum)| sum.requests > 0) {
            self.models.entry(model.clone()).or_default().add(&sum);
        }
    }

    fn spending(self, zone: &TimeZone) -> Spending {
        let mut quarters = Vec::from_iter(self.quarters);
        // Dollars that are added in another order may differ in their last digit.
        quarters.sort_unstable_by_key(|&(quarter, _)| quarter);
        let mut weeks = BTreeMap::<Date, Sum>::new();
        for (quarter, sum) in quarters {
            weeks.entry(monday_before(quarter * QUARTER_SECS, zone)).or_default().add(&sum);
        }
        let row = |(name, sum)| Row { name, folder: None, sum };
        let project_row = |((name, folder), sum)| Row { name, folder: Some(folder), sum };
        Spending {
            sessions: self.sessions,
            total: self.total,
            projects: dearest_first(self.projects.into_iter().map(project_row).collect()),
            models: dearest_first(self.models.into_iter().map(row).collect()),
            weeks: weeks.into_iter().map(|(monday, sum)| row((monday.to_string(), sum))).collect(),
            notes: Vec::new(),
        }
    }
}

impl Sum {
    /// All kinds together.
    pub fn tokens(&self) -> u64 {
        [self.input, self.output, self.cache_read, self.cache_write].into_iter().fold(0, u64::saturating_add)
    }

    /// Adds `other` to it. The counts saturate, since a session can claim anything.
    pub fn add(&mut self, other: &Self) {
        self.requests += other.requests;
        self.unpriced_requests += other.unpriced_requests;
        self.dollars += other.dollars;
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.estimated_saved_tokens =
            self.estimated_saved_tokens.saturating_add(other.estimated_saved_tokens);
        self.estimated_saved_dollars += other.estimated_saved_dollars;
    }

    fn of(charge: &Charge) -> Self {
        let [input, output, cache_read, cache_write] = charge.tokens;
        let (estimated_saved_tokens, estimated_saved_dollars) = charge.saved.unwrap_or_default();
        Self {
            requests: 1,
            unpriced_requests: u64::from(charge.dollars == 0.0),
            dollars: charge.dollars,
            input,
            output,
            cache_read,
            cache_write,
            estimated_saved_tokens,
            estimated_saved_dollars,
        }
    }
}

fn dearest_first(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|one, other| {
        let by_tokens = other.sum.tokens().cmp(&one.sum.tokens());
        let by_name = (&one.name, &one.folder).cmp(&(&other.name, &other.folder));
        other.sum.dollars.total_cmp(&one.sum.dollars).then(by_tokens).then(by_name)
    });
    rows
}

fn monday_before(time_secs: i64, zone: &TimeZone) -> Date {
    let day = zone.to_datetime(Timestamp::from_second(time_secs).unwrap_or_default()).date();
    day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days())
}
