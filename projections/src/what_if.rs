//! Judging past actions again under other settings, another mode or another profile.

use assent_core::catalog::Catalog;
use assent_core::config::Config;
use assent_core::decide::choose;
use assent_core::event::{Event, Logged, Posture};
use assent_core::gate::{Band, Need, Receipt, Ruling};
use assent_core::key::Key;
use assent_core::secrets::MASK;
use assent_core::settings::Recorded;
use assent_core::state::State;
use assent_core::{Code, Error, Seq, SessionId, Target, Verdict};
use serde::Serialize;
use serde_json::Value;

use crate::rederive::rejudge;

/// A past verdict that would have differed, or that cannot be judged again for certain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Altered {
    /// The receipt.
    pub seq: Seq,
    /// Its session.
    pub session: SessionId,
    /// Its action.
    pub action: String,
    /// The verdict that was given.
    pub was: Verdict,
    /// What today's rules give with nothing supposed, where earlier rules gave another verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub today: Option<Verdict>,
    /// The verdict that would have been. `None` if masking or truncation leaves it undecidable.
    pub would: Option<Verdict>,
    /// The rule that would have decided.
    pub rule: Option<String>,
}

struct Setting {
    target: Target,
    file: String,
    key: Key,
    value: Option<Recorded>,
    /// With `+=`, the items to start from while the key is unset.
    adds_to: Option<Value>,
}

/// Suppositions, which hold over the whole of the log.
#[derive(Default)]
pub struct WhatIf {
    mode: Option<String>,
    profile: Option<String>,
    settings: Vec<Setting>,
    /// The config under the suppositions, and the true config's position when it was made.
    supposed: Option<(Vec<Seq>, Config)>,
    /// The config at the log's head, for a profile that was defined after the receipt.
    pub latest: Config,
    pub judged: u64,
}

impl WhatIf {
    /// Each is `KEY=VALUE`, `KEY+=ITEM`, `KEY=` to unset, `mode=NAME` or `profile=NAME`.
    pub fn new(suppositions: &[String], target: &Target) -> Result<Self, Error> {
        let mut what_if = Self::default();
        for text in suppositions {
            let (key, value) = text
                .split_once('=')
                .map(|(key, value)| (key.trim(), value.trim()))
                .ok_or_else(|| {
                    Error::new(Code::InvalidValue, format!("{text:?} has no `=`"))
                        .with_hint("write KEY=VALUE, KEY+=ITEM, mode=NAME or profile=NAME")
                })?;
            match &*key.to_lowercase() {
                "mode" => what_if.mode = Some(value.into()),
                "profile" => what_if.profile = Some(value.into()),
                _ => what_if.settings.push(setting(target, key, value)?),
            }
        }
        // A word that is no mode is refused even if the log has no verdict.
        let start = Posture {
            mode: assent_core::Mode::Build,
            profile: assent_core::permissions::Profile::workspace(),
        };
        choose(Config::default().rules(target), &start, what_if.mode.as_deref(), None)?;
        Ok(what_if)
    }

    pub fn names_custom_profile(&self) -> bool {
        self.profile
            .as_deref()
            .is_some_and(|name| !assent_core::permissions::Profile::BUILT_IN.contains(&name))
    }

    /// Judges a receipt again. `state` is the one before it, and is left as it was.
    pub fn judge(&mut self, state: &mut State, logged: &Logged) -> Result<Option<Altered>, Error> {
        let (Event::ActionChecked(receipt), Some(session)) = (&logged.event, logged.session) else {
            return Ok(None);
        };
        self.judged += 1;
        let unchanged = rejudge(state, session, receipt)?;
        let faithful = !receipt.lossy || unchanged.rule == receipt.rule.as_str();
        let today = if faithful { unchanged.verdict } else { receipt.verdict };
        let Ruling { verdict, rule, band, .. } = self.supposing(state, session, receipt)?;
        // What stops an action on the part that was kept stops it whatever the rest was.
        let rules = state.config.rules(&Target::default());
        let vouching = ["permissions.allow", "permissions.read_only"]
            .iter()
            .any(|list| rules.list(list).is_some_and(|rules| !rules.is_empty()));
        let cut =
            receipt.needs.iter().any(|need| need.subject().is_some_and(|text| text.ends_with('…')));
        let faithful = faithful && !(cut && vouching && band != Band::Out);
        let certain =
            !receipt.lossy || band >= Band::Denied || faithful && !self.rests_on_text(receipt);
        let (would, rule) = certain.then_some((verdict, rule)).unzip();
        let altered = Altered {
            seq: logged.seq,
            session,
            action: receipt.action.to_string(),
            was: receipt.verdict,
            today: if today == receipt.verdict { None } else { Some(today) },
            would,
            rule,
        };
        Ok((would != Some(today)).then_some(altered))
    }

    /// Levels look only at what kind of command a part is. Rules and scopes look at text.
    fn rests_on_text(&self, receipt: &Receipt) -> bool {
        let tries_rules = self.settings.iter().any(|setting| {
            setting.adds_to.is_some()
                || setting.value.iter().any(|new| new.meaning().is_some_and(Value::is_array))
                || setting.value.is_none()
        });
        let blurred = |need: &Need<_>| {
            !matches!(need, Need::Run { .. })
                && need.subject().is_some_and(|text| text.contains(MASK) || text.ends_with('…'))
        };
        tries_rules || receipt.dropped || receipt.needs.iter().any(blurred)
    }

    fn supposing(
        &mut self,
        state: &mut State,
        id: SessionId,
        receipt: &Receipt,
    ) -> Result<Ruling, Error> {
        let positions: Vec<_> = state.config.targets.values().map(|config| config.since).collect();
        let mut config = match self.supposed.take() {
            Some((made_at, config)) if made_at == positions => config,
            _ => self.config(state.config.clone()),
        };
        let root = state.lineage(state.session(id)?)?.pop().map_or(id, |root| root.id);
        let was = state.session(root)?.posture();
        // A supposed change to a custom profile reaches the sessions that chose it.
        let redefined = self
            .settings
            .iter()
            .any(|setting| setting.key.is_within(&Key::new(["profiles", &was.profile.name])));
        let profile = self.profile.as_deref().or(redefined.then_some(&was.profile.name));
        let under = |config: &Config| {
            choose(config.rules(&Target::default()), &was, self.mode.as_deref(), profile)
        };
        let posture = under(&config).or_else(|_| under(&self.latest))?;

        let mut swap = |state: &mut State, Posture { mode, profile }| {
            std::mem::swap(&mut state.config, &mut config);
            state
                .sessions
                .entry(root)
                .and_modify(|root| (root.mode, root.profile) = (mode, profile));
        };
        swap(state, posture);
        let ruling = rejudge(state, id, receipt);
        swap(state, was);
        self.supposed = Some((positions, config));
        ruling
    }

    fn config(&self, mut config: Config) -> Config {
        for Setting { target, file, key, value, adds_to } in &self.settings {
            let of_target = config.targets.entry(target.clone()).or_default();
            let slot = of_target
                .files
                .entry(file.clone())
                .or_default()
                .keys
                .entry(key.clone())
                .or_default();
            let mut value = value.clone();
            if let (Some(default), Some(Value::Array(added))) =
                (adds_to, value.as_mut().and_then(|new| new.value.as_mut()))
            {
                let earlier = slot.in_force().and_then(Recorded::meaning).unwrap_or(default);
                added.splice(..0, earlier.as_array().cloned().unwrap_or_default());
            }
            (slot.now, slot.held) = (value, None);
            of_target.derive(target);
        }
        config
    }
}

fn setting(target: &Target, typed: &str, text: &str) -> Result<Setting, Error> {
    let catalog = Catalog::built_in(target).unwrap_or_else(|| {
        Err(Error::new(
            Code::UnknownTarget,
            format!("replay reads no catalog, and {target}'s is not built in"),
        )
        .with_hint("suppose the key of Assent's own that it implies"))
    })?;
    let (typed, adds) = typed.strip_suffix('+').map_or((typed, false), |key| (key.trim(), true));
    let found = typed
        .parse()
        .ok()
        .and_then(|key| catalog.resolve(&key))
        .ok_or_else(|| catalog.unknown_key(target, typed))?;
    let invalid =
        |why: &str| Error::new(Code::InvalidValue, format!("the value of `{}` {why}", found.key));
    if target.is_own()
        && ["modes.default", "permissions.profile"].contains(&&*found.key.to_string())
    {
        return Err(
            invalid("only starts sessions").with_hint("suppose mode=NAME or profile=NAME instead")
        );
    }
    if adds && !found.entry.is_list() {
        return Err(invalid("is not a list").with_hint("use `=`"));
    }
    let value = (!text.is_empty()).then(|| found.entry.accept(&text.into(), None)).transpose();
    let value = value
        .map_err(|why| invalid(&why).with_hint("`assent settings get` shows what a key takes"))?;
    Ok(Setting {
        target: target.clone(),
        file: found.entry.file.clone(),
        value: value.map(|value| Recorded {
            implies: found.implies(&value),
            value: Some(value),
            ..Recorded::default()
        }),
        adds_to: adds.then(|| found.entry.default.clone().unwrap_or_default()),
        key: found.key.clone(),
    })
}
