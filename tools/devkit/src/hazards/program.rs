//! Tells the code of an executable from its data, and what can run after what.
//!
//! A PS-EXE has no symbols. Code is what the entry point leads to, and what a pointer leads to
//! if every path from there is made of real instructions and one of them returns.

use std::collections::{BTreeMap, BTreeSet};

use super::decode::{Effect, Flow, Instruction, RETURN_ADDRESS, decode};

/// Strips the bits that choose one of RAM's mirrors.
const PHYSICAL: u32 = 0x1FFF_FFFF;

/// Instructions are named by their index.
pub struct Program {
    base: u32,
    pub instructions: Vec<Instruction>,
    pub is_code: Vec<bool>,
    /// For each function that is called by name, the places that it returns to.
    returns: BTreeMap<usize, Vec<usize>>,
}

impl Program {
    pub fn trace(words: &[u32], base: u32, entry: u32) -> Self {
        let instructions = words
            .iter()
            .zip(0..)
            .map(|(&word, index)| decode(word, base.wrapping_add(index * 4)))
            .collect();
        let mut program = Self {
            base,
            instructions,
            is_code: vec![false; words.len()],
            returns: BTreeMap::new(),
        };
        let (sound, returns) = program.classify();
        // The space for detours lies among the data, which follows all other code.
        let detours = words
            .windows(2)
            .position(|pair| pair == super::mend::MARKER)
            .unwrap_or(words.len());
        let is_function = |&index: &usize| index < detours && sound[index] && returns[index];

        let pointers = words
            .iter()
            .copied()
            .filter(|word| word >> 24 == base >> 24);
        let mut pending: Vec<usize> = pointers
            .filter_map(|address| program.index(address))
            .chain(program.built_pointers())
            .filter(is_function)
            .collect();
        pending.extend(program.index(entry));
        // What follows a call that never returns may be data.
        let mut doubtful = BTreeSet::new();
        let mut last = 0;
        let mut traced = vec![false; words.len()];
        while !pending.is_empty() {
            while let Some(index) = pending.pop() {
                if std::mem::replace(&mut traced[index], true) {
                    continue;
                }
                program.mark(index);
                if index < detours {
                    last = last.max(index);
                }
                pending.extend(
                    program
                        .certain_successors(index)
                        .into_iter()
                        .flatten()
                        .flatten(),
                );
                if let Some(site) = program.return_site(index) {
                    if sound[site] {
                        pending.push(site);
                    } else {
                        doubtful.insert(site);
                    }
                }
            }
            pending.extend(doubtful.extract_if(..last, |_| true));
        }
        program
    }

    pub fn address(&self, index: usize) -> u32 {
        self.base.wrapping_add(index as u32 * 4)
    }

    /// The jump or branch that an instruction is the delay slot of.
    pub fn branch_before(&self, index: usize) -> Option<Instruction> {
        let before = index
            .checked_sub(1)
            .filter(|&before| self.is_code[before])?;
        Some(self.instructions[before]).filter(|instruction| instruction.has_delay_slot())
    }

    /// The instructions that are known to be able to run straight after this one.
    pub fn after(&self, index: usize) -> Vec<usize> {
        /// Enough to find a hazard, and few enough to bound the work.
        const MOST_CALLERS: usize = 256;
        let next = Some(index + 1).filter(|&next| next < self.instructions.len());
        let flow = self
            .branch_before(index)
            .map_or(self.instructions[index].flow, |branch| branch.flow);
        let found = match (self.branch_before(index), flow) {
            (None, Flow::Stop) => [None, None],
            (None, _) => [next, None],
            (_, Flow::Branch(target)) => [next, self.index(target)],
            (_, Flow::Jump(target) | Flow::Call(target)) => [self.index(target), None],
            (_, Flow::JumpVia(RETURN_ADDRESS)) => {
                let function = self.returns.range(..index).next_back();
                return function
                    .into_iter()
                    .flat_map(|(_, sites)| sites)
                    .copied()
                    .take(MOST_CALLERS)
                    .collect();
            }
            _ => [None, None],
        };
        found.into_iter().flatten().collect()
    }

    /// Marks an instruction, and its delay slot, as code.
    fn mark(&mut self, index: usize) {
        self.is_code[index] = true;
        let instruction = self.instructions[index];
        if let Some(slot) = self
            .is_code
            .get_mut(index + 1)
            .filter(|_| instruction.has_delay_slot())
        {
            *slot = true;
        }
        if let (Flow::Call(target), Some(site)) = (instruction.flow, self.return_site(index)) {
            self.index(target)
                .into_iter()
                .for_each(|function| self.returns.entry(function).or_default().push(site));
        }
    }

    pub fn index(&self, address: u32) -> Option<usize> {
        let offset = (address & PHYSICAL).checked_sub(self.base & PHYSICAL)?;
        Some(offset as usize / 4)
            .filter(|&index| offset % 4 == 0 && index < self.instructions.len())
    }

    fn return_site(&self, index: usize) -> Option<usize> {
        let calls = matches!(self.instructions[index].flow, Flow::Call(_) | Flow::CallVia);
        Some(index + 2).filter(|&site| calls && site < self.instructions.len())
    }

    /// Where control must be able to go, skipping delay slots. An inner `None` lies outside.
    fn certain_successors(&self, index: usize) -> [Option<Option<usize>>; 2] {
        let step =
            |by: usize| Some(Some(index + by).filter(|&next| next < self.instructions.len()));
        match self.instructions[index].flow {
            Flow::Next => [step(1), None],
            Flow::Branch(target) => [step(2), Some(self.index(target))],
            Flow::Jump(target) | Flow::Call(target) => [Some(self.index(target)), None],
            Flow::JumpVia(_) | Flow::CallVia | Flow::Stop => [None, None],
        }
    }

    /// For each word, whether all paths from it hold only real instructions, and whether one of
    /// them returns.
    fn classify(&self) -> (Vec<bool>, Vec<bool>) {
        let unsound = self.reaching(Self::is_implausible, false);
        (
            unsound.into_iter().map(|unsound| !unsound).collect(),
            self.reaching(Self::leaves, true),
        )
    }

    /// Marks the words from which a path leads to one that is `sought`.
    fn reaching(&self, sought: fn(&Self, usize) -> bool, over_calls: bool) -> Vec<bool> {
        let all = 0..self.instructions.len();
        let mut predecessors = vec![Vec::new(); all.len()];
        for index in all.clone() {
            let certain = self
                .certain_successors(index)
                .into_iter()
                .flatten()
                .flatten();
            for successor in certain.chain(self.return_site(index).filter(|_| over_calls)) {
                predecessors[successor].push(index);
            }
        }
        let mut reached = vec![false; all.len()];
        let mut pending: Vec<usize> = all.filter(|&index| sought(self, index)).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(&predecessors[index]);
            }
        }
        reached
    }

    fn is_implausible(&self, index: usize) -> bool {
        let instruction = self.instructions[index];
        let bad_slot = self
            .instructions
            .get(index + 1)
            .is_none_or(|slot| slot.effect == Effect::Unknown || slot.has_delay_slot());
        instruction.effect == Effect::Unknown
            || instruction.has_delay_slot() && bad_slot
            || self.certain_successors(index).contains(&Some(None))
    }

    fn leaves(&self, index: usize) -> bool {
        let recent = &self.instructions[index.saturating_sub(8)..index];
        match self.instructions[index].flow {
            Flow::JumpVia(RETURN_ADDRESS) => true,
            // A jump through a table, or a tail call, has just fetched its target.
            Flow::JumpVia(via @ 1..) => recent.iter().any(|earlier| matches!(earlier.effect, Effect::Load { to } | Effect::Constant { to, .. } if to == via)),
            _ => false,
        }
    }

    /// The places that `lui` and an `addiu` or `ori` of the same register can put together. The
    /// two may lie far apart and on either side of a branch, so every pair counts.
    fn built_pointers(&self) -> Vec<usize> {
        let constants =
            self.instructions
                .iter()
                .filter_map(|instruction| match instruction.effect {
                    Effect::Constant { to, from, value } => Some((to, from, value)),
                    _ => None,
                });
        let (uppers, lowers): (BTreeSet<_>, BTreeSet<_>) =
            constants.partition(|&(_, from, _)| from == 0);
        let near = |value: u32| value & 0xFFFF == 0 && value >> 24 == self.base >> 24;
        let mut built = vec![false; self.instructions.len()];
        let mut by_register = [const { Vec::new() }; 32];
        uppers
            .into_iter()
            .filter(|&(_, _, value)| near(value))
            .for_each(|(to, _, value)| by_register[usize::from(to)].push(value));
        for (_, from, lower) in lowers {
            let addresses = by_register[usize::from(from)]
                .iter()
                .map(|upper| upper.wrapping_add(lower));
            addresses
                .filter_map(|address| self.index(address))
                .for_each(|index| built[index] = true);
        }
        (0..built.len()).filter(|&index| built[index]).collect()
    }
}
