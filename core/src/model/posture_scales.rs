//! How postures are ordered: one loosens another if it is higher on any scale.
//!
//! The scales are data, so that the views on a team's server are made from these same ones.

use super::{Approvals, Mode, Network, Posture, Profile, Shell, Writes};

pub struct Scale {
    /// Its words, strictest first.
    pub words: fn() -> Vec<&'static str>,
    /// Where a stored posture has its word. Of several, the strictest counts.
    pub stored_at: &'static [&'static str],
    /// Whether a session at the last word counts as having full access.
    pub top_is_full_access: bool,
    level: fn(Mode, &Profile) -> usize,
}

pub const SCALES: [Scale; 6] = [
    Scale {
        words: || Mode::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["mode"],
        top_is_full_access: false,
        level: |mode, _| mode as usize,
    },
    Scale {
        words: || Writes::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["profile.writes"],
        top_is_full_access: true,
        level: |_, profile| profile.levels.writes as usize,
    },
    Scale {
        words: || Network::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["profile.network"],
        top_is_full_access: false,
        level: |_, profile| profile.levels.network as usize,
    },
    Scale {
        words: || Approvals::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["profile.approvals"],
        top_is_full_access: false,
        level: |_, profile| profile.levels.approvals as usize,
    },
    Scale {
        words: || Shell::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["profile.shell"],
        top_is_full_access: true,
        level: |_, profile| profile.levels.shell as usize,
    },
    // The shell while planning.
    Scale {
        words: || Shell::ALL.iter().map(|word| word.as_str()).collect(),
        stored_at: &["profile.shell", "profile.plan_shell"],
        top_is_full_access: false,
        level: |_, profile| profile.levels.shell.min(profile.plan_shell) as usize,
    },
];

impl Posture {
    pub fn loosens(&self, before: &Self) -> bool {
        SCALES.iter().any(|Scale { level, .. }| {
            level(self.mode, &self.profile) > level(before.mode, &before.profile)
        })
    }
}

impl Profile {
    /// Whether it allows anything that `other` does not.
    pub fn exceeds(&self, other: &Self) -> bool {
        SCALES
            .iter()
            .any(|Scale { level, .. }| level(Mode::Build, self) > level(Mode::Build, other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_gives_the_same_level_from_a_stored_posture() {
        let profiles = Profile::BUILT_IN.map(|name| Profile::built_in(name).unwrap());
        for (&mode, profile, &plan_shell) in itertools::iproduct!(Mode::ALL, profiles, Shell::ALL) {
            let posture = Posture { mode, profile: Profile { plan_shell, ..profile } };
            let stored = serde_json::json!(posture);
            for scale in &SCALES {
                let stored_level = |path: &&str| {
                    let word = path.split('.').fold(&stored, |value, field| &value[field]);
                    (scale.words)().iter().position(|known| word == known).unwrap()
                };
                let lowest = scale.stored_at.iter().map(stored_level).min();
                assert_eq!(lowest, Some((scale.level)(mode, &posture.profile)));
            }
        }
    }
}
