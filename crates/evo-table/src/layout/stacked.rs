//! The header that pandas writes for columns with several levels of names.

use super::head::Line;

/// The names of the columns, if these lines above the data are such a header.
///
/// It has a line for each level. Below them may come a line that names only the first columns, which hold the index.
pub fn names(lines: &[Line], width: usize) -> Option<Vec<String>> {
    let first =
        lines.iter().rposition(|line| line.cells.len() != width).map_or(0, |title| title + 1);
    let (last, others) = lines[first..].split_last()?;
    let (levels, index) = match last.filled() {
        named if named < width => (others, &last.cells[..named]),
        _ => (&lines[first..], &[][..]),
    };
    let lead = index.len().max(1);
    let is_level = |line: &Line| line.cells[lead..].iter().all(|name| !name.is_empty());
    let levels =
        &levels[levels.iter().rposition(|line| !is_level(line)).map_or(0, |title| title + 1)..];
    // Without an index to show it, a second line with a first cell is a row of units.
    let has_corner = !index.is_empty() || levels.iter().all(|line| line.cells[0].is_empty());
    let repeats = |line: &Line| line.cells[lead..].windows(2).any(|pair| pair[0] == pair[1]);
    if levels.len() < 2
        || width <= lead
        || !has_corner
        || (index.is_empty() && !repeats(&levels[0]))
    {
        return None;
    }
    let varies = |line: &&Line| line.cells[lead..].iter().any(|name| *name != line.cells[lead]);
    let mut telling: Vec<&Line> = levels.iter().filter(varies).collect();
    telling.extend(telling.is_empty().then_some(&levels[0]));
    let name = |column: usize| match column < lead {
        true => index.get(column).map(|name| name.to_string()).unwrap_or_default(),
        false => Vec::from_iter(telling.iter().map(|line| &*line.cells[column])).join("_"),
    };
    Some((0..width).map(name).collect())
}
