//! A kernel's machine code, with all of its bounds checks or with only those that a launch needs.
//!
//! A program is built with every check that some launch might need. Once a kernel has been given
//! enough work to repay it, each large launch is shown to the prover, and runs a second build that
//! lacks the checks which that launch cannot fail.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ferry_hal::DeviceKind;
use ferry_ir::Module;
use ferry_ir::passes::bounds::{Checkable, FaultTable, LaunchFacts, Needs};
use ferry_ir::passes::steering;

use crate::compile::{build_kernels, on_compiler_stack};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::launch_cost::KernelCost;
use crate::{lock, trace};

/// For weighing a launch, a loop is taken to turn this often, and to nest at most this deep.
const TURNS_PER_LOOP: u64 = 256;
const WEIGHED_LOOP_DEPTH: u32 = 2;
/// A lighter launch would take less time than its proof.
const PROVED_WEIGHT: u64 = 1 << 20;
/// A GPU's checks cost less than a second build until a kernel's launches weigh this much together.
const REBUILT_WEIGHT_ON_A_GPU: u64 = 1 << 28;
/// Launches that keep needing other checks get the first build after this many more.
const MOST_REBUILDS: u32 = 3;
const REMEMBERED_LAUNCHES: usize = 8;

/// Which bounds checks a program's first build has.
#[derive(Clone, Debug, Default)]
pub(crate) enum Checks {
    #[default]
    All,
    /// Those of a launch that its builder vouches for. There is no second build.
    OnlyFor(Arc<LaunchFacts>),
    None,
}

pub(crate) struct Variant {
    pub device: Device,
    pub compiled: ferry_hal::Kernel,
    /// It has no sites if there are no checks.
    pub faults: FaultTable,
    /// The names that the locations of its faults count.
    pub files: Arc<[String]>,
    /// The kernel's variants share it.
    pub cost: Arc<KernelCost>,
}

/// The variants of one kernel.
pub(crate) struct Variants {
    /// Safe for every launch.
    pub general: Arc<Variant>,
    /// `None` if there are no checks to drop.
    trimmer: Option<Trimmer>,
}

/// Gives one kernel's launches the leanest variant that is safe for them.
pub(crate) struct Trimmer {
    program: Arc<Checkable>,
    kernel: usize,
    /// What the first build checks.
    general: Needs,
    item_weight: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    weight: u64,
    rebuilds: u32,
    lean: Option<(Needs, Arc<Variant>)>,
    /// The latest launches, oldest first, and for those that were proved, whether `lean` serves.
    seen: VecDeque<(LaunchFacts, Option<bool>)>,
    /// The least that a proof has taken, with the thread that it needs.
    proof_time: Option<Duration>,
}

/// What decides whether a launch is worth a proof.
pub(crate) struct Stakes {
    pub items: u64,
    pub expected: Option<Duration>,
    pub is_urgent: bool,
}

/// A module with its checks, and for each kernel, the key to its faults and its trimmer.
pub(crate) fn add_checks(
    module: &Module,
    launch: Option<&LaunchFacts>,
) -> ferry_hal::Result<(Module, Vec<(FaultTable, Trimmer)>)> {
    let program = Arc::new(Checkable::new(module)?);
    let needs: Vec<_> = (0..module.kernels.len()).map(|k| program.needs(k, launch)).collect();
    let (checked, tables) = program.instrument(&needs.iter().enumerate().collect::<Vec<_>>());
    debug_assert_eq!(ferry_ir::validate(&checked).map_err(|error| error.to_string()), Ok(()));
    let trimmer = |(kernel, general)| {
        let item_weight = TURNS_PER_LOOP.pow(program.loop_depth(kernel).min(WEIGHED_LOOP_DEPTH));
        Trimmer { program: program.clone(), kernel, general, item_weight, state: Mutex::default() }
    };
    let trimmers = needs.into_iter().enumerate().map(trimmer);
    Ok((checked, tables.into_iter().zip(trimmers).collect()))
}

impl Variants {
    /// Builds each of the module's kernels. It needs the compiler's stack.
    pub fn build(
        device: &Device,
        module: &Module,
        wanted: &Checks,
    ) -> ferry_hal::Result<Vec<Self>> {
        let launch = if let Checks::OnlyFor(facts) = wanted { Some(&**facts) } else { None };
        let (checked, checks) = match wanted {
            Checks::None => (None, Vec::new()),
            _ => add_checks(module, launch).map(|(checked, checks)| (Some(checked), checks))?,
        };
        let (mut checks, files) = (checks.into_iter(), Arc::<[String]>::from(&*module.files));
        let variants = |(compiled, kernel)| {
            let cost = Arc::new(KernelCost::new(steering::of(module, kernel)));
            let (faults, trimmer): (Option<FaultTable>, _) = checks.next().unzip();
            let faults = faults.unwrap_or_default();
            let trimmer = trimmer.filter(|_| !faults.sites.is_empty() && launch.is_none());
            let (device, files) = (device.clone(), files.clone());
            Self { general: Arc::new(Variant { device, compiled, faults, files, cost }), trimmer }
        };
        let compiled = build_kernels(device, checked.as_ref().unwrap_or(module))?;
        Ok(compiled.into_iter().zip(&module.kernels).map(variants).collect())
    }

    /// The code to run for a launch in groups of `local_items`.
    pub fn choose(
        &self,
        stakes: &Stakes,
        local_items: u32,
        facts: impl FnOnce() -> LaunchFacts,
    ) -> Result<Cow<'_, Arc<Variant>>> {
        let Self { general, trimmer } = self;
        let lean = trimmer.as_ref().map(|trimmer| trimmer.variant(general, stakes, facts));
        // With fewer checks a compiler may unroll further, and so use more registers.
        let fits = |lean: &Arc<Variant>| lean.compiled.local_items >= local_items;
        Ok(lean.transpose()?.flatten().filter(fits).map_or(Cow::Borrowed(general), Cow::Owned))
    }
}

impl Trimmer {
    /// `None` where the first build is to be used.
    fn variant(
        &self,
        general: &Variant,
        &Stakes { items, expected, is_urgent }: &Stakes,
        facts: impl FnOnce() -> LaunchFacts,
    ) -> Result<Option<Arc<Variant>>> {
        let weight = items.saturating_mul(self.item_weight);
        if weight < PROVED_WEIGHT {
            return Ok(None);
        }
        let state = &mut *lock(&self.state);
        // A build in the middle of a run of urgent jobs would make one of them miss its time.
        let may_build = !is_urgent || state.weight == 0;
        state.weight = state.weight.saturating_add(weight);
        if !may_build && state.lean.is_none() {
            return Ok(None);
        }
        if general.device.info().kind != DeviceKind::Cpu && state.weight < REBUILT_WEIGHT_ON_A_GPU {
            return Ok(None);
        }
        let facts = facts();
        let place = state.seen.iter().position(|(earlier, _)| *earlier == facts);
        let mut serves = place.and_then(|place| state.seen.remove(place)?.1);
        // A launch that is over sooner than its proof would be gets one only if it comes again.
        let is_brief = expected.zip(state.proof_time).is_some_and(|(launch, proof)| launch < proof);
        if serves.is_none() && (place.is_some() || !is_brief) {
            let (began, rebuilds) = (Instant::now(), state.rebuilds);
            let serve = || on_compiler_stack(|| self.serve(general, state, &facts, may_build));
            serves = Some(trace::on_this_thread("compile", "dropping bounds checks", serve)?);
            let took = (state.rebuilds == rebuilds).then(|| began.elapsed());
            state.proof_time = state.proof_time.into_iter().chain(took).min();
        }
        if state.seen.len() == REMEMBERED_LAUNCHES {
            state.seen.pop_front();
        }
        state.seen.push_back((facts, serves));
        Ok(state.lean.as_ref().filter(|_| serves == Some(true)).map(|(_, variant)| variant.clone()))
    }

    /// Whether the lean variant serves this launch, after rebuilding it if that helps.
    fn serve(
        &self,
        general: &Variant,
        state: &mut State,
        facts: &LaunchFacts,
        may_build: bool,
    ) -> Result<bool> {
        let mut needs = self.program.needs(self.kernel, Some(facts));
        match &state.lean {
            Some((present, _)) if present.covers(&needs) => return Ok(true),
            Some((present, _)) => needs = needs.union(present),
            None => {}
        }
        if !may_build || needs.covers(&self.general) || state.rebuilds == MOST_REBUILDS {
            return Ok(false);
        }
        state.rebuilds += 1;
        let (module, mut tables) = self.program.instrument(&[(self.kernel, &needs)]);
        debug_assert_eq!(ferry_ir::validate(&module).map_err(|error| error.to_string()), Ok(()));
        let (device, files) = (general.device.clone(), general.files.clone());
        let cost = general.cost.clone();
        let built = build_kernels(&device, &module);
        let (compiled, faults) = (built.map_err(Error::from_hal)?.remove(0), tables.remove(0));
        state.lean = Some((needs, Arc::new(Variant { device, compiled, faults, files, cost })));
        Ok(true)
    }
}
