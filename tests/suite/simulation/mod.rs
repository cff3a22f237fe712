//! Random commands, outside edits, restarts and retries, compared step by step with an independent model.
//!
//! Its central claim is checked apart from the model: nothing loosens without its own confirmation.

mod model;

use assent_service::{
    Change, Decide, DecideHeld, Error, ProposalId, Propose, Reverse, SessionId, SessionKind,
    SetMode, SetSettings, StartSession,
};
use model::{KEYS, Level, Model, PROFILES, Row, Session, WORDS};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::world::{OWN, World, block_on, count_from};

const STEPS_IN_A_HOME: u64 = 250;

struct Card {
    id: ProposalId,
    rows: Vec<Row>,
    edits: [u32; 3],
}

struct Simulation {
    world: World,
    model: Model,
    rng: TestRng,
    sessions: Vec<SessionId>,
    cards: Vec<Card>,
    /// Requests that succeeded, to be sent again.
    sent: Vec<(String, SetSettings)>,
    trail: Vec<String>,
}

/// What a step was allowed to loosen.
#[derive(Default)]
struct Consent {
    keys: Vec<usize>,
    session: Option<usize>,
}

fn change(row: &Row) -> Change {
    row.new.map_or_else(
        || Change::unset(KEYS[row.key]),
        |level| Change::set(KEYS[row.key], WORDS[row.key][level]),
    )
}

fn names(keys: &[usize]) -> Vec<String> {
    keys.iter().map(|&key| KEYS[key].into()).collect()
}

fn code<T>(result: &Result<T, Error>) -> Result<(), &'static str> {
    result.as_ref().map(drop).map_err(|error| error.code().as_str())
}

impl Simulation {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn level(&mut self, key: usize) -> Level {
        self.below(WORDS[key].len() + 1).checked_sub(1)
    }

    fn keys(&mut self) -> Vec<usize> {
        (0..3).filter(|_| self.below(2) == 0).collect()
    }

    fn rows(&mut self) -> Vec<Row> {
        let keys = Some(self.keys()).filter(|keys| !keys.is_empty()).unwrap_or(vec![0]);
        keys.into_iter()
            .map(|key| (self.level(key), key))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|(new, key)| self.model.row(key, new))
            .collect()
    }

    #[track_caller]
    fn agree<T: PartialEq + std::fmt::Debug>(&self, real: T, modelled: T) {
        assert!(
            real == modelled,
            "Assent has {real:?} and the model {modelled:?}, after {:#?}",
            &self.trail[self.trail.len().saturating_sub(6)..]
        );
    }

    async fn start(&mut self) {
        let start = StartSession::new(self.world.path("project")).kind(SessionKind::Interactive);
        self.sessions.push(self.world.person.start_session(start).await.unwrap().session);
        self.model.sessions.push(Session { planning: false, profile: 1 });
    }

    async fn step(&mut self) -> Consent {
        let (person, kind, confirmed, at) = (
            self.world.person.clone(),
            self.below(20),
            self.keys(),
            self.below(self.sessions.len()),
        );
        self.trail.push(format!(
            "step of kind {kind}, confirming {confirmed:?}, on {:?}",
            (self.model.file, self.model.in_force)
        ));
        let keys = match kind {
            0..4 => {
                let (rows, id) = (self.rows(), self.trail.len().to_string());
                let command = SetSettings::new(rows.iter().map(change).collect::<Vec<_>>())
                    .confirm(names(&confirmed));
                let result = person.with_request_id(&id).set(command.clone()).await;
                let modelled = self.model.apply(&rows, &confirmed);
                self.agree(code(&result), modelled);
                self.sent.extend(result.ok().map(|_| (id, command)));
                confirmed
            }
            4..8 => {
                let command = Reverse::new().confirm(names(&confirmed));
                let result =
                    if kind == 7 { person.redo(command).await } else { person.undo(command).await };
                let modelled = self.model.reverse(kind == 7, &confirmed);
                self.agree(code(&result), modelled);
                confirmed
            }
            8..10 => {
                let rows = self.rows();
                let card = person
                    .agent(self.sessions[at])
                    .propose(Propose::new(rows.iter().map(change).collect::<Vec<_>>(), ""))
                    .await
                    .unwrap();
                self.cards.push(Card { id: card.proposal, rows, edits: self.model.edits });
                vec![]
            }
            10..13 if !self.cards.is_empty() => self.decide(confirmed).await,
            13..16 => {
                let key = self.below(3);
                let new = self.level(key);
                self.model.edit_outside(key, new);
                let line = |key: usize| {
                    self.model.file[key]
                        .map(|level| format!("{} = '{}'\n", KEYS[key], WORDS[key][level]))
                };
                self.world.write(OWN, (0..3).filter_map(line).collect::<String>());
                vec![]
            }
            16 => {
                let (held, keep) =
                    (person.status(None).await.unwrap().held.pop(), self.below(2) == 0);
                let Some(held) = held else { return Consent::default() };
                let key = KEYS.iter().position(|key| *key == held.key).unwrap();
                person.decide_held(DecideHeld::new(held.key, held.event, keep)).await.unwrap();
                self.model.decide_held(key, keep);
                keep.then_some(key).into_iter().collect()
            }
            17 => {
                let session = Session { planning: self.below(2) == 0, profile: self.below(3) };
                let command = SetMode::new(self.sessions[at])
                    .mode(if session.planning { "plan" } else { "build" })
                    .profile(PROFILES[session.profile]);
                person.set_mode(command).await.unwrap();
                self.model.sessions[at] = session;
                return Consent { keys: vec![], session: Some(at) };
            }
            18 if !self.sent.is_empty() => {
                let pick = self.below(self.sent.len());
                let (id, command) = self.sent[pick].clone();
                person.with_request_id(id).set(command).await.unwrap();
                vec![]
            }
            _ if self.sessions.len() < 3 => (self.start().await, vec![]).1,
            _ => (self.world.restart(), vec![]).1,
        };
        Consent { keys, session: None }
    }

    async fn decide(&mut self, mut confirmed: Vec<usize>) -> Vec<usize> {
        let (pick, apply_all) = (self.below(self.cards.len()), self.below(2) == 0);
        let Card { id, rows, edits } = self.cards.remove(pick);
        confirmed.retain(|&key| rows.iter().any(|row| row.key == key));
        self.world
            .person
            .decide(Decide::new(id).apply_all(apply_all).confirm(names(&confirmed)))
            .await
            .unwrap();
        let accepted = rows
            .into_iter()
            .filter(|row| confirmed.contains(&row.key) || apply_all && !row.elevating);
        let unseen_edit = |key: usize| self.model.held[key] && self.model.edits[key] > edits[key];
        let fresh: Vec<_> = accepted
            .filter(|row| self.model.row(row.key, row.new) == *row && !unseen_edit(row.key))
            .collect();
        self.model.apply(&fresh, &confirmed).unwrap();
        confirmed
    }

    /// Each session's shell and network, once any outside edit has been seen.
    async fn levels(&self) -> Vec<[usize; 2]> {
        let held = self.world.person.status(None).await.unwrap().held;
        self.agree(KEYS.map(|key| held.iter().any(|held| held.key == key)), self.model.held);
        let sessions = self.world.person.sessions().await.unwrap();
        sessions
            .iter()
            .map(|state| [state.capabilities.shell as usize, state.capabilities.network as usize])
            .collect()
    }

    async fn run(&mut self) {
        self.start().await;
        let mut before = self.levels().await;
        for _ in 0..STEPS_IN_A_HOME {
            let consent = self.step().await;
            let after = self.levels().await;
            for (at, key) in (0..before.len()).flat_map(|at| [(at, 0), (at, 1)]) {
                let agreed = consent.keys.contains(&key) || consent.session == Some(at);
                assert!(
                    after[at][key] <= before[at][key] || agreed,
                    "{} loosened with no confirmation, after {:?}",
                    KEYS[key],
                    self.trail.last()
                );
            }
            self.agree(
                after.clone(),
                self.model.sessions.iter().map(|&session| self.model.levels(session)).collect(),
            );
            let file: toml_edit::DocumentMut =
                std::fs::read_to_string(self.world.path(OWN)).unwrap_or_default().parse().unwrap();
            let found = |key: usize| {
                KEYS[key]
                    .split('.')
                    .try_fold(file.as_item(), |item, segment| item.get(segment))?
                    .as_str()
            };
            self.agree(
                [0, 1, 2].map(found),
                [0, 1, 2].map(|key| self.model.file[key].map(|level| WORDS[key][level])),
            );
            before = after;
        }
    }
}

/// `ASSENT_STEPS` makes it longer, and `ASSENT_SEED` starts it elsewhere.
#[test]
fn nothing_loosens_without_its_own_confirmation() {
    let (first, homes) =
        (count_from("ASSENT_SEED", 1), count_from("ASSENT_STEPS", 3_000).div_ceil(STEPS_IN_A_HOME));
    for seed in first..first + homes {
        println!("seed {seed}");
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let (sessions, cards, sent, trail) = Default::default();
        block_on(
            Simulation {
                world: World::new(),
                model: Model::default(),
                rng,
                sessions,
                cards,
                sent,
                trail,
            }
            .run(),
        );
    }
}
