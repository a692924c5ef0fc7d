//! The file that a search resumes from. docs/search.md gives its format.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use ferry_runtime::support::{Destination, Draft, error};
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::goal::Scored;
use super::problem::{Identity, Problem};
use super::tally::{Tally, decimal};
use crate::{Error, ErrorKind, Result};

const MAGIC: &str = "ferry-search-checkpoint";
const VERSION: u32 = 1;
/// Several times the largest that a search can write.
const MOST_BYTES: u64 = 64 << 20;

/// How far a search has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    /// In order, with no overlaps.
    pub remaining: Vec<Range<u128>>,
    /// Of all the other points.
    pub tally: Tally,
}

pub(super) struct Checkpoint {
    as_given: PathBuf,
    destination: Destination,
    identity: Identity,
}

/// The second line of a version 1 file. It is apart from [`State`], which may change.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1 {
    problem: Identity,
    remaining: Vec<[Number; 2]>,
    best: Vec<[Number; 2]>,
    #[serde(with = "decimal")]
    total: BigInt,
    not_finite: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Number(#[serde(with = "decimal")] u128);

impl State {
    pub fn at_start(problem: &Problem) -> Self {
        let whole = Some(problem.space.indices.clone()).filter(|whole| !whole.is_empty());
        Self { remaining: whole.into_iter().collect(), tally: Tally::default() }
    }

    fn fits(&self, problem: &Problem) -> bool {
        let (Range { start, end }, rule) = (problem.space.indices.clone(), problem.rule);
        let edges = self.remaining.iter().flat_map(|part| [part.start, part.end]);
        let is_done = |point: &Scored| {
            let index = &u128::from(point.index);
            (start..end).contains(index) && !self.remaining.iter().any(|part| part.contains(index))
        };
        [start].into_iter().chain(edges).chain([end]).is_sorted()
            && self.tally.best.len() <= rule.keep
            && self.tally.best.iter().all(is_done)
            && self.tally.best.is_sorted_by(|&a, &b| rule.rank(a) < rule.rank(b))
    }
}

impl Checkpoint {
    /// Gives the state in the file, or the start if there is no file. Nothing is written.
    pub fn open(path: &Path, problem: &Problem) -> Result<(Self, State)> {
        let refuse = |why: &dyn std::fmt::Display| {
            error(
                ErrorKind::Io,
                format!("cannot resume from the checkpoint {}: {why}", path.display()),
            )
        };
        let destination = Destination::new(path).map_err(|why| cannot_write(path, why))?;
        let identity = problem.identity();
        let state = match read(destination.path()) {
            Ok(bytes) => decode(&bytes, &identity, problem).map_err(|why| {
                refuse(&format_args!(
                    "{why}. It is unchanged; remove it or name another file to start afresh"
                ))
            })?,
            Err(why) if why.kind() == io::ErrorKind::NotFound => State::at_start(problem),
            Err(why) => return Err(refuse(&why)),
        };
        Ok((Self { as_given: path.to_owned(), destination, identity }, state))
    }

    /// Replaces the file whole, or not at all.
    pub fn save(&self, state: &State) -> Result<()> {
        let text = encode(&self.identity, state);
        let draft = self.destination.draft(|out| out.write_all(text.as_bytes()));
        draft.and_then(Draft::commit).map_err(|why| cannot_write(&self.as_given, why))
    }
}

fn cannot_write(path: &Path, why: io::Error) -> Error {
    error(ErrorKind::Io, format!("cannot write the checkpoint {}: {why}", path.display()))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn checksum_line(before: &[u8]) -> String {
    format!("blake3 {}\n", blake3::hash(before))
}

fn encode(identity: &Identity, State { remaining, tally }: &State) -> String {
    let body = Version1 {
        problem: identity.clone(),
        remaining: remaining.iter().map(|part| [part.start, part.end].map(Number)).collect(),
        best: tally
            .best
            .iter()
            .map(|point| [point.index, point.bits].map(|n| Number(n.into())))
            .collect(),
        total: tally.total.clone(),
        not_finite: tally.not_finite,
    };
    let body = serde_json::to_string(&body).expect("it holds only strings and numbers");
    let text = format!("{MAGIC} {VERSION}\n{body}\n");
    let checksum = checksum_line(text.as_bytes());
    text + &checksum
}

fn decode(
    bytes: &[u8],
    identity: &Identity,
    problem: &Problem,
) -> std::result::Result<State, String> {
    let damaged = |how: &str| format!("it is damaged: {how}");
    let Some(rest) = bytes.strip_prefix(format!("{MAGIC} ").as_bytes()) else {
        return Err(format!(
            "it is damaged, or is no checkpoint: it does not start with `{MAGIC}`"
        ));
    };
    // Every version ends in this way, so that damage is never taken for a later version.
    let (checked, checksum) = bytes.split_at(bytes.len().saturating_sub(checksum_line(&[]).len()));
    if checksum != checksum_line(checked).as_bytes() {
        return Err(damaged(match bytes.contains(&b'\r') {
            true => "its line ends were changed, so its checksum is wrong",
            false => "its checksum is wrong, so it was cut short or edited, if only in white space",
        }));
    }
    let mut lines = rest.split(|&byte| byte == b'\n');
    let version = lines.next().unwrap_or_default();
    if version != VERSION.to_string().as_bytes() {
        let version = version[..version.len().min(20)].escape_ascii();
        return Err(format!(
            "its format is version {version}, which needs a later release of Ferry"
        ));
    }
    let body: Version1 = serde_json::from_slice(lines.next().unwrap_or_default())
        .map_err(|why| damaged(&why.to_string()))?;
    if let Some(difference) = body.problem.difference_from(identity) {
        return Err(format!("it is of another problem: {difference}"));
    }
    let scored = |[index, bits]: [Number; 2]| {
        Some(Scored { index: index.0.try_into().ok()?, bits: bits.0.try_into().ok()? })
    };
    let best: Option<_> = body.best.into_iter().map(scored).collect();
    let state = best.map(|best| State {
        remaining: body.remaining.iter().map(|[start, end]| start.0..end.0).collect(),
        tally: Tally { best, total: body.total, not_finite: body.not_finite },
    });
    state
        .filter(|state| state.fits(problem))
        .ok_or_else(|| damaged("its points do not fit its space"))
}
