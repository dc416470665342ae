//! Shrinks a kernel until it is within its limits.
//!
//! The steps are tried in the order of the speed that they usually cost, and each is kept if it brings the kernel
//! nearer to its limits. A late step may make an earlier one needless, so each that cost speed is then taken back on trial.
//! Building in LUTs what lacks blocks can lead further from the limits at first. So if the kernel still does not fit, the
//! steps are tried once more with the blocks as their first concern. Every trial is a whole build, whose area is estimated from its netlist.

mod refusal;
mod steps;

pub(crate) use self::refusal::explain_excess;
use self::steps::Step;
use super::baseline;
use super::nests::Amount;
use super::overlap::{Build, has_same_ports};
use super::passes::COPY_TABLES;
use super::thresholds::{DEEPEST_RAM_FOR_LUTS, LEAST_GAIN, LEAST_SHRINKING, TOLERATED_SHIFT};
use crate::base::logic::Scope;
use crate::base::{Diagnostic, Diagnostics};
use crate::device::{Area, Resources};
use crate::estimate::AreaByLine;
use crate::ir::{Graph, Owner, Porting};
use crate::schedule::Schedule;
use crate::spec::economy::{Economy, Store};
use crate::spec::nest::Nest;
use crate::spec::{Options, Schedule as Mode};

/// What one build is to be like.
#[derive(Clone)]
pub(crate) struct Terms {
    pub(crate) options: Options,
    pub(crate) economy: Economy,
    /// The ports that the arguments' RAMs have with no economy.
    portings: Vec<(Owner, Porting)>,
}

impl Terms {
    /// Tells the passes over `graph` what they have to work with.
    pub(crate) fn impose(&self, graph: &mut Graph) {
        let usual = self.options.device.resources();
        let in_luts = self.economy.stores_in == Some(Store::Luts);
        graph.tables.resources = Resources {
            dsp_blocks: if usual.dsp_blocks == 0 { 0 } else { self.options.most_area().dsps as usize },
            deepest_lut_ram: if in_luts && usual.has_lut_ram() { DEEPEST_RAM_FOR_LUTS } else { usual.deepest_lut_ram },
            ..usual
        };
        graph.tables.economy = self.economy;
        for object in graph.tables.objects.values_mut() {
            if let Some((_, porting)) = self.portings.iter().find(|(owner, _)| Some(owner) == object.owner()) {
                object.porting = Some(*porting);
            }
        }
    }

    fn with(&self, economy: Economy) -> Self {
        let mut options = self.options.clone();
        if economy.has_no_budget {
            options.budget = 0.0;
        }
        if economy.has_no_tasks && options.schedule == Mode::Auto {
            options.schedule = Mode::Static;
        }
        Self { options, economy, portings: self.portings.clone() }
    }
}

/// A whole module.
pub(crate) trait Built {
    fn build(&self) -> &Build;
    fn schedule(&self) -> &Schedule;
    fn lines(&self) -> &AreaByLine;
    /// A warning for each directive that it does not meet.
    fn unmet(&self) -> &[Diagnostic];

    fn graph(&self) -> &Graph {
        &self.build().graph
    }

    /// Whether no nest has been reshaped. That changes the guesses of trip counts, so only such builds can be compared.
    fn is_plain(&self) -> bool {
        self.build().nests.iter().all(Nest::is_plain)
    }

    fn cycles(&self) -> f64 {
        baseline::cycles(self.graph(), self.schedule(), Scope::TOP)
    }
}

/// The fastest build that is within the limits, or else the one that is nearest to them.
pub(crate) fn choose<B: Built>(
    options: &Options,
    build: impl Fn(&Terms) -> Result<B, Diagnostics>,
) -> Result<B, Diagnostics> {
    let mut terms = Terms { options: options.clone(), economy: Economy::default(), portings: Vec::new() };
    let best = build(&terms)?;
    terms.portings = baseline::portings_by_owner(best.graph(), best.schedule());
    let mut search = Search { terms, build, best, taken: Vec::new(), puts_blocks_first: false };
    if !search.fits(&search.best) {
        search.shrink();
        search.take_back();
    } else if options.optimize && search.best.is_plain() {
        search.share_for_free();
    }
    Ok(search.best)
}

struct Search<B, F> {
    terms: Terms,
    build: F,
    best: B,
    /// The steps that have led to `best`.
    taken: Vec<Taken>,
    /// Whether a step that saves DSP blocks or block RAMs is taken whatever LUTs it costs.
    puts_blocks_first: bool,
}

#[derive(Clone, Copy)]
struct Taken {
    step: Step,
    /// By how many times it lengthened a call.
    slowdown: f64,
}

/// The shares of the device by which a build is over its limits, added up. The stated limits come first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Excess {
    stated: f64,
    all: f64,
    /// The parts of that.
    blocks: f64,
    logic: f64,
}

impl Excess {
    fn is_clearly_below(self, other: Self) -> bool {
        let is_below = |own: f64, other: f64| own < (1.0 - LEAST_SHRINKING) * other;
        is_below(self.stated, other.stated) || self.stated <= other.stated && is_below(self.all, other.all)
    }
}

impl<B: Built, F: Fn(&Terms) -> Result<B, Diagnostics>> Search<B, F> {
    fn excess(&self, built: &B) -> Excess {
        let (over, Options { limits, device, .. }) = (self.over(built), &self.terms.options);
        let stated = Area {
            luts: limits.luts.map_or(0, |_| over.luts),
            ffs: 0,
            dsps: limits.dsps.map_or(0, |_| over.dsps),
            brams: limits.brams.map_or(0, |_| over.brams),
        };
        let share = |area: Area| Amount::from(area).share_with_flip_flops(device.capacity().into());
        let (blocks, logic) = (Area { luts: 0, ffs: 0, ..over }, Area { dsps: 0, brams: 0, ..over });
        Excess { stated: share(stated), all: share(over), blocks: share(blocks), logic: share(logic) }
    }

    fn fits(&self, built: &B) -> bool {
        self.over(built) == Area::default()
    }

    fn over(&self, built: &B) -> Area {
        let options = &self.terms.options;
        built.lines().to_be_placed(options.device).beyond(options.most_area())
    }

    fn economy(steps: &[Taken]) -> Economy {
        steps.iter().fold(Economy::default(), |economy, taken| taken.step.added_to(economy))
    }

    /// None if it is no substitute. The kernel must not fail, get other ports or miss a directive for a change that
    /// nobody asked for.
    fn attempt(&self, economy: Economy) -> Option<B> {
        let built = (self.build)(&self.terms.with(economy)).ok()?;
        let meets_directives = built.unmet().iter().all(|warning| self.best.unmet().contains(warning));
        (meets_directives && has_same_ports(built.graph(), self.best.graph())).then_some(built)
    }

    /// Takes `step` if its build `is_better`, and says whether it is.
    fn try_step(&mut self, step: Step, is_better: impl Fn(&Self, &B) -> bool) -> bool {
        let economy = step.added_to(Self::economy(&self.taken));
        let Some(built) = self.attempt(economy).filter(|built| is_better(self, built)) else { return false };
        self.taken.push(Taken { step, slowdown: built.cycles() / self.best.cycles() });
        self.best = built;
        true
    }

    fn shrink(&mut self) {
        // Lanes are added only within the limits. But each build with a budget is several, so those come last.
        let has_copies = self.best.build().history.iter().any(|run| run.pass == COPY_TABLES.name);
        let has_dropped_copies = has_copies && self.try_step(Step::NoBudget, Self::is_nearer);
        if self.terms.options.budget > 0.0 && !has_dropped_copies {
            self.taken.push(Taken { step: Step::NoBudget, slowdown: f64::INFINITY });
        }
        self.climb();
        if self.excess(&self.best).blocks == 0.0 {
            return;
        }

        let (nearest, steps) = (self.excess(&self.best), self.taken.clone());
        self.puts_blocks_first = true;
        self.climb();
        // Blocks may have turned into LUTs only on the last rungs.
        if self.taken.len() > steps.len() {
            self.climb();
        }
        if self.excess(&self.best) > nearest
            && let Some(built) = self.attempt(Self::economy(&steps))
        {
            (self.best, self.taken) = (built, steps);
        }
    }

    fn climb(&mut self) {
        for propose in steps::LADDER {
            while !self.fits(&self.best)
                && let Some(step) = propose(&self.situation())
                && self.try_step(step, Self::is_nearer)
            {}
        }
    }

    fn is_nearer(&self, built: &B) -> bool {
        let (new, old) = (self.excess(built), self.excess(&self.best));
        if self.puts_blocks_first && new.blocks != old.blocks {
            return new.blocks < old.blocks;
        }
        // Sharing the blocks may yet do better than logic that is over its own limit.
        let only_moves_excess = new.blocks < old.blocks && new.logic > old.logic + old.blocks * TOLERATED_SHIFT;
        new.is_clearly_below(old) && !only_moves_excess
    }

    fn situation(&self) -> steps::Situation<'_> {
        let (best, options) = (&self.best, &self.terms.options);
        let over = self.over(best);
        let economy = Self::economy(&self.taken);
        steps::Situation {
            bytes: &best.build().bytes,
            graph: best.graph(),
            schedule: best.schedule(),
            options,
            over,
            economy,
        }
    }

    fn take_back(&mut self) {
        // The last step is the one that was still needed.
        for at in (0..self.taken.len().saturating_sub(1)).rev() {
            let mut others = self.taken.clone();
            let Taken { step, slowdown } = others.remove(at);
            let economy = Self::economy(&others);
            if slowdown > 1.0 + LEAST_GAIN
                && economy != Self::economy(&self.taken)
                && let Some(built) = self.attempt(economy)
                && self.excess(&built) <= self.excess(&self.best)
                // The budget is spent only where it gains.
                && (matches!(step, Step::NoBudget) || built.cycles() < self.best.cycles())
            {
                (self.best, self.taken) = (built, others);
            }
        }
    }

    fn share_for_free(&mut self) {
        let device = Amount::from(self.terms.options.device.capacity());
        let share = |built: &B| Amount::from(built.lines().total()).share_of(device);
        let is_free = |search: &Self, built: &B| {
            let is_smaller = share(built) <= (1.0 - LEAST_SHRINKING) * share(&search.best);
            is_smaller && built.is_plain() && built.cycles() <= search.best.cycles() && search.fits(built)
        };
        for propose in steps::FREE {
            if let Some(step) = propose(&self.situation()) {
                self.try_step(step, is_free);
            }
        }
    }
}
