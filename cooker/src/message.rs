//! Helpers for messages: safe printing, short lists, and "did you mean".

/// Replaces the characters with which a name could drive a terminal or reorder a line.
pub fn printable(text: &str) -> String {
    let unsafe_to_show =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if unsafe_to_show(c) { '\u{FFFD}' } else { c })
        .collect()
}

/// Joins the first few names, and counts the rest.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 6;
    let mut names = names.into_iter();
    let shown: Vec<_> = names
        .by_ref()
        .take(SHOWN)
        .map(|name| name.as_ref().to_owned())
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Says that the model has no `what` called `wanted`, and what was probably meant.
pub fn not_found<'a>(
    what: &str,
    wanted: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    not_found_in("the model", what, wanted, known)
}

/// [`not_found`] for something other than a model.
pub fn not_found_in<'a>(
    owner: &str,
    what: &str,
    wanted: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    let lower = wanted.to_lowercase();
    let likeness = |name: &str| match name.to_lowercase() {
        // Jaro's measure misses a slip in a word of three letters.
        name if name.len() > 2 && strsim::osa_distance(&lower, &name) == 1 => 0.99,
        name => strsim::jaro_winkler(&lower, &name),
    };
    let nearest = known
        .clone()
        .map(|name| (likeness(name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => format!("there is no {what} \"{wanted}\": {owner} has none"),
        Some((0.8.., name)) => format!("there is no {what} \"{wanted}\"; did you mean \"{name}\"?"),
        Some(_) => format!(
            "there is no {what} \"{wanted}\"; {owner} has {}",
            list(known)
        ),
    }
}

/// [`not_found`], listing all the names: they are the choices of an option, and few enough to read.
pub fn not_among<'a>(
    what: &str,
    wanted: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    const MOST_LISTED: usize = 200;
    let all = Vec::from_iter(known.clone().take(MOST_LISTED)).join(", ");
    match not_found(what, wanted, known) {
        guess if guess.ends_with('?') => format!("{guess} The model has {all}"),
        none if all.is_empty() => none,
        _ => format!("there is no {what} \"{wanted}\"; the model has {all}"),
    }
}
