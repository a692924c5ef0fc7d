//! One search across MPI processes. Rank 0 keeps the ledger and the checkpoint, and only ever
//! answers requests, so that no two ranks can wait for each other.

mod branch;
mod world;

use std::sync::{Arc, OnceLock};

use ferry_runtime::support::{self, error, invalid};
use serde::{Deserialize, Serialize};

use self::branch::Branch;
pub use self::world::World;
use self::world::{Line, Tag};
use super::crew::{self, Crew, Desk};
use super::failure::Failure;
use super::ledger::{Ending, Member, Order, Report, Standing};
use super::office::Office;
use super::problem::{Identity, Problem};
use super::running::Control;
use super::{Running, Search, cards, no_thread};
use crate::{Device, DeviceKind, Error, Result};

/// What each rank tells rank 0 at the start.
#[derive(Serialize, Deserialize)]
struct Hello {
    release: String,
    problem: Identity,
    /// Each with its card's name, if it is a GPU.
    devices: Vec<(Member, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
struct Welcome {
    /// The devices that the rank is to use: their numbers in the ledger, and places in its list.
    members: Vec<(usize, usize)>,
    standing: Standing,
}

#[derive(Serialize, Deserialize)]
enum Request {
    Next { member: usize, report: Report },
    Standing { cancel: bool },
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Order(Order),
    Standing(Standing),
    /// The last that a rank hears.
    Ending(Ending),
}

type Sent<T> = std::result::Result<T, Failure>;

impl Search {
    /// Starts it across all ranks, each of which must call this with the same problem. All get the
    /// same outcome or error, and any can cancel. Only rank 0's checkpoint is used.
    ///
    /// A GPU that several ranks can see goes to one of them. If no devices are named, here or by
    /// `FERRY_DEVICE`, a rank offers all its GPUs, or without one its CPU.
    pub fn start_in(&self, world: &World) -> Result<Running> {
        let line = world.line()?;
        // Even a rank that cannot start must say so, or the others would wait for it.
        let own = self.problem().and_then(|problem| Ok((problem, self.offered_devices()?)));
        let hello = own.as_ref().map(|(problem, devices)| hello(problem, devices, world));
        let hello: Sent<Hello> = hello.map_err(Failure::from);
        if world.rank() == 0 {
            return self.lead(line, world.size(), own, hello);
        }
        line.send(0, Tag::Start, &hello);
        let Welcome { members, standing } = line.receive::<Sent<Welcome>>(Tag::Start).1?;
        let ((problem, devices), options) = (own?, self.queue_options.clone());
        let branch = Arc::new(Branch::new(line, standing));
        Running::start(problem.clone(), branch.clone(), move || {
            let _crew = Crew::start(chosen(&members, &devices), &problem, &options, &branch);
            branch.follow()
        })
    }

    fn offered_devices(&self) -> Result<Vec<Device>> {
        let is_named = std::env::var_os("FERRY_DEVICE").is_some_and(|id| !id.is_empty());
        if self.devices.is_none() && !is_named {
            let mut gpus = super::devices("all")?;
            gpus.retain(|device| device.kind() == DeviceKind::Gpu);
            if !gpus.is_empty() {
                return Ok(gpus);
            }
        }
        self.own_devices()
    }

    fn lead(
        &self,
        line: Line,
        ranks: usize,
        own: Result<(Arc<Problem>, Vec<Device>)>,
        hello: Sent<Hello>,
    ) -> Result<Running> {
        let mut hellos = vec![(0, hello)];
        hellos.extend((1..ranks).map(|_| line.receive(Tag::Start)));
        hellos.sort_by_key(|(rank, _)| *rank);
        let opened = own.and_then(|(problem, devices)| {
            let (members, by_rank) = enlist(hellos)?;
            let office = Office::open(&problem, self.checkpoint.as_deref(), members)?;
            Ok((problem, devices, Arc::new(office), by_rank))
        });
        for rank in 1..ranks {
            let welcome = opened.as_ref().map(|(.., office, by_rank)| Welcome {
                members: if office.is_over() { Vec::new() } else { by_rank[rank].clone() },
                standing: office.standing(),
            });
            line.send(rank, Tag::Start, &welcome.map_err(Failure::from));
        }
        let ((problem, devices, office, by_rank), options) = (opened?, self.queue_options.clone());
        Running::start(problem.clone(), office.clone(), move || {
            let ending = OnceLock::new();
            std::thread::scope(|scope| {
                let keep = || {
                    let _crew =
                        Crew::start(chosen(&by_rank[0], &devices), &problem, &options, &office);
                    ending.get_or_init(|| office.keep());
                };
                if let Err(why) = std::thread::Builder::new().spawn_scoped(scope, keep) {
                    office.stop(&no_thread(why));
                    ending.get_or_init(|| office.keep());
                }
                answer(&line, ranks - 1, &office, &ending);
            });
            ending.into_inner().expect("the keeper has finished")
        })
    }
}

fn hello(problem: &Problem, devices: &[Device], world: &World) -> Hello {
    let describe = |device: &Device| {
        let (member, rank) = (crew::member(device, problem), world.rank());
        let card = support::card_identity(device).unwrap_or_else(|| device.id().to_owned());
        let card = member.is_gpu.then(|| format!("{} {card}", world.host()));
        (Member { name: format!("{} of rank {rank}", member.name), rank, ..member }, card)
    };
    Hello {
        release: env!("CARGO_PKG_VERSION").to_owned(),
        problem: problem.identity(),
        devices: devices.iter().map(describe).collect(),
    }
}

/// For one rank: see [`Welcome::members`].
type Assigned = Vec<(usize, usize)>;

/// Checks that the ranks agree, and numbers the devices that will work.
fn enlist(hellos: Vec<(usize, Sent<Hello>)>) -> Result<(Vec<Member>, Vec<Assigned>)> {
    let with_rank = |(rank, hello): (usize, Sent<Hello>)| {
        hello.map_err(Error::from).map_err(|why| error(why.kind(), format!("rank {rank}: {why}")))
    };
    let hellos: Vec<Hello> = hellos.into_iter().map(with_rank).collect::<Result<_>>()?;
    for (rank, Hello { release, problem, .. }) in hellos.iter().enumerate() {
        if *release != hellos[0].release {
            return Err(invalid(format!("rank {rank} runs Ferry {release}, and rank 0 does not")));
        }
        if let Some(difference) = problem.difference_from(&hellos[0].problem) {
            return Err(invalid(format!(
                "rank {rank} has another problem than rank 0: {difference}"
            )));
        }
    }
    let cards_of = |hello: &Hello| hello.devices.iter().map(|(_, card)| card.clone()).collect();
    let used = cards::share_out(&hellos.iter().map(cards_of).collect::<Vec<_>>());
    let (mut members, mut by_rank) = (Vec::new(), Vec::new());
    for (hello, places) in hellos.iter().zip(used) {
        by_rank.push((members.len()..).zip(places.iter().copied()).collect());
        members.extend(places.iter().map(|&place| hello.devices[place].0.clone()));
    }
    Ok((members, by_rank))
}

fn chosen(members: &[(usize, usize)], devices: &[Device]) -> Vec<(usize, Device)> {
    members.iter().map(|&(member, place)| (member, devices[place].clone())).collect()
}

/// Serves the other ranks until each has heard the ending, which comes after the last checkpoint.
fn answer(line: &Line, mut listeners: usize, office: &Office, ending: &OnceLock<Ending>) {
    while listeners > 0 {
        let (rank, request) = line.receive(Tag::Work);
        let reply = match (request, ending.get()) {
            (Request::Next { member, report }, _) => Reply::Order(office.next(member, report)),
            (Request::Standing { .. }, Some(ending)) => {
                listeners -= 1;
                Reply::Ending(ending.clone())
            }
            (Request::Standing { cancel }, None) => {
                if cancel {
                    office.cancel();
                }
                Reply::Standing(office.standing())
            }
        };
        line.send(rank, Tag::Work, &reply);
    }
}
