//! Numbers and tables, for people to read.

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// `1 call`, `2 calls`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Aligned columns, without those that are empty; or nothing if there are no rows.
pub(crate) fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Option<String> {
    let rows: Vec<[String; N]> = [heads.map(str::to_owned)].into_iter().chain(rows).collect();
    let is_used = |at: &usize| rows[1..].iter().any(|row| !row[*at].is_empty());
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = (0..N).filter(is_used).map(|at| format!("  {:1$}", row[at], widths[at])).collect();
        cells.trim_end().to_owned()
    };
    (rows.len() > 1).then(|| rows.iter().map(line).collect::<Vec<_>>().join("\n"))
}
