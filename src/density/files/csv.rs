//! Text tables as people save them: any usual separator, titles and comments above the header, or
//! no header at all.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use super::numerals::{DecimalMark, is_missing, is_number};
use crate::Result;
use crate::error::invalid;

/// Rows that the layout is judged by.
const SAMPLE_ROWS: usize = 1000;

/// A space stands for any run of spaces.
const SEPARATORS: [u8; 5] = *b",;\t| ";

/// What a spreadsheet's last row is called when it is no point.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

#[derive(Debug)]
pub struct Csv<'a> {
    text: Cow<'a, str>,
    separator: u8,
    decimal_mark: DecimalMark,
    /// The marks that the first rows leave open to be decimal or to group thousands.
    doubtful_marks: &'static [char],
    /// Rows above the data that could name the columns, the likeliest first.
    pub headers: Vec<Vec<String>>,
    /// For each column, whether it holds numbers.
    pub numeric: Vec<bool>,
    rows_above_data: usize,
}

/// The rows that are not blank, each with its bytes in the text.
struct Rows<'a> {
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    separator: u8,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let reader =
            ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
        Self { reader, record: StringRecord::new(), separator }
    }

    fn next(&mut self) -> Option<(Range<usize>, Vec<&str>)> {
        // Text in memory with any number of fields gives no error.
        while self.reader.read_record(&mut self.record).ok()? {
            if self.record.iter().any(|cell| !cell.trim().is_empty()) {
                // Quotes after a space are not the parser's to remove.
                let cells = self.record.iter().map(|cell| cell.trim().trim_matches('"'));
                let cells = cells.filter(|cell| self.separator != b' ' || !cell.is_empty()).collect();
                return Some((self.record.position()?.byte() as usize..self.reader.position().byte() as usize, cells));
            }
        }
        None
    }

    fn sample(mut self) -> Vec<Vec<String>> {
        let owned = || Some(self.next()?.1.into_iter().map(str::to_owned).collect());
        std::iter::from_fn(owned).take(SAMPLE_ROWS).collect()
    }
}

/// The separator that leaves the most characters in numbers.
fn choose_separator(text: &str) -> u8 {
    let score = |&separator: &u8| {
        let sample = Rows::new(text, separator).sample();
        let split = sample.iter().filter(|row| row.len() > 1 && !row[0].starts_with('#'));
        let digits: usize = split.flatten().filter(|cell| is_number(cell)).map(String::len).sum();
        Reverse(digits)
    };
    SEPARATORS.into_iter().min_by_key(score).unwrap_or(b',')
}

fn is_comment(row: &[impl AsRef<str>], numeric: &[bool]) -> bool {
    let first = row.first().map_or("", AsRef::as_ref);
    // In a column of text it may start a colour or a rank, and in one of numbers #N/A or #DIV/0!.
    let is_error = is_missing(first) || (first.ends_with(['!', '?']) && !first.contains(char::is_lowercase));
    first == "#" || first.starts_with("# ") || (first.starts_with('#') && numeric[0] && !is_error)
}

fn is_text(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell)
}

/// For each column, whether at least as many of its cells are numbers as are text, in the rows that
/// have any number.
fn numeric_columns(sample: &[Vec<String>]) -> Vec<bool> {
    let rows: Vec<_> = sample.iter().filter(|row| row.iter().any(|cell| is_number(cell))).collect();
    let mut widths: Vec<_> = rows.iter().map(|row| row.len()).collect();
    widths.sort_unstable();
    let is_numeric = |column: usize| {
        let cells = || rows.iter().filter_map(|row| row.get(column));
        cells().filter(|cell| is_number(cell)).count() >= cells().filter(|cell| is_text(cell)).count().max(1)
    };
    (0..widths.get(widths.len() / 2).copied().unwrap_or(0)).map(is_numeric).collect()
}

fn header_cells(row: &[String], separator: u8) -> Vec<String> {
    let cells = row.iter().skip(usize::from(separator == b' ' && row.first().is_some_and(|first| first == "#")));
    cells
        .map(|cell| cell.strip_prefix('#').map(str::trim).filter(|rest| !rest.is_empty()).unwrap_or(cell).into())
        .collect()
}

impl<'a> Csv<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        if text.bytes().take(1 << 12).filter(|&byte| byte == 0).count() > 4 {
            return invalid("it is neither a .npy file nor text; save it as CSV in UTF-8");
        }
        let separator = choose_separator(&text);
        let sample = Rows::new(&text, separator).sample();
        let mut numeric = numeric_columns(&sample);
        if !numeric.contains(&true) {
            return invalid("it holds no rows of numbers; give a CSV with a point in each row, or a .npy file");
        }

        let count = |row: &[String], test: fn(&str) -> bool| {
            row.iter().zip(&numeric).filter(|&(cell, &numeric)| numeric && test(cell)).count()
        };
        // pandas numbers the columns of an array, and leaves the corner above its index empty.
        let numbered = |row: &[String]| {
            row.len() > 2 && row[0].is_empty() && (0..).zip(&row[1..]).all(|(number, cell)| cell.parse() == Ok(number))
        };
        let is_point =
            |row: &Vec<String>| count(row, is_text) == 0 && count(row, is_number) > 0 && row.len() * 2 > numeric.len();
        let first_point = sample.iter().position(|row| is_point(row) && !numbered(row) && !is_comment(row, &numeric));
        let mut above = &sample[..first_point.unwrap_or(sample.len().min(1))];
        // Under a header, a row with numbers is a point, be it a faulty one.
        let heads =
            |row: &Vec<String>| count(row, is_number) == 0 && count(row, is_text) > 0 && row.len() * 2 > numeric.len();
        if let Some(last) = above.iter().rposition(heads) {
            above = &above[..=last];
        }

        let mut headers: Vec<_> = above.iter().map(|row| header_cells(row, separator)).collect();
        let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
        headers.retain(|row| filled(row) * 2 > numeric.len() || filled(row) > 1);
        // A title seldom has just as many cells as the table.
        headers.sort_by_key(|row| (row.len().abs_diff(numeric.len()), Reverse(filled(row))));
        numeric.resize(numeric.len().max(headers.first().map_or(0, Vec::len)), false);

        let cells = || sample[above.len()..].iter().flat_map(|row| row.iter().zip(&numeric).filter(|cell| *cell.1));
        let shown = |mark| cells().any(|(cell, _)| DecimalMark::shown_by(cell) == Some(mark));
        let occurs = |mark| cells().any(|(cell, _)| is_number(cell) && cell.contains(mark));
        // Semicolons suggest a decimal comma, but not strongly enough to make thousands of `10.752`.
        let (decimal_mark, doubtful_marks): (_, &[char]) = match (separator == b';' && occurs(','), occurs('.')) {
            _ if shown(DecimalMark::Point) => (DecimalMark::Point, &[]),
            _ if shown(DecimalMark::Comma) => (DecimalMark::Comma, &[]),
            (true, false) => (DecimalMark::Comma, &['.']),
            (true, true) => (DecimalMark::Point, &[',', '.']),
            (false, _) => (DecimalMark::Point, &[',']),
        };
        Ok(Self { rows_above_data: above.len(), text, separator, decimal_mark, doubtful_marks, headers, numeric })
    }

    fn refuse<T>(&self, row_start: usize, problem: String) -> Result<T> {
        let row_start = self.text.len() - self.text[row_start..].trim_start_matches(['\r', '\n']).len();
        let before = &self.text[..row_start];
        let line = 1 + before.matches('\n').count().max(before.matches('\r').count());
        invalid(format!("line {line}: {problem}"))
    }

    fn number(&self, cell: &str) -> Result<f64, &'static str> {
        match self.decimal_mark.parse(cell) {
            Some(_) if cell.contains(self.doubtful_marks) && DecimalMark::shown_by(cell).is_none() => {
                Err("may have decimals or grouped thousands; save the file with decimal points and no groups")
            }
            Some(number) => Ok(number),
            None if is_missing(cell) => Ok(f64::NAN),
            None if is_number(cell) => Err("has another decimal mark than the first rows; use one throughout"),
            None => Err("is not a number; correct it, empty the cell or remove the line"),
        }
    }

    /// How many lines of `text` have as many numbers as a row of the table.
    fn lines_like_points(&self, text: &str) -> usize {
        let wanted = self.numeric.iter().filter(|&&numeric| numeric).count();
        let is_point = |line: &&str| {
            let cells = line.split(char::from(self.separator)).map(|cell| cell.trim().trim_matches('"'));
            cells.filter(|cell| is_number(cell)).count() >= wanted
        };
        text.split(['\n', '\r']).filter(is_point).count()
    }

    /// For each group of columns, their numbers in each row in turn.
    pub fn read(&self, groups: [&[usize]; 2], names: &[String]) -> Result<[Vec<f64>; 2]> {
        let mut rows = Rows::new(&self.text, self.separator);
        let (mut numbers, mut summary, mut rows_read) = ([Vec::new(), Vec::new()], None, 0);
        let quotes_pair_up = self.text.bytes().filter(|&byte| byte == b'"').count() % 2 == 0;
        while let Some((bytes, row)) = rows.next() {
            let start = bytes.start;
            rows_read += 1;
            // Files that were joined repeat their header.
            let skipped = rows_read <= self.rows_above_data
                || is_comment(&row, &self.numeric)
                || self.headers.iter().any(|header| *header == row);
            // A cell may span lines, but two stray quotes also pair up.
            if row.iter().any(|cell| cell.contains(['\n', '\r']))
                && (!quotes_pair_up || self.lines_like_points(&self.text[bytes]) > usize::from(!skipped))
            {
                return self.refuse(start, "a quote is left open, and swallows the next lines; close it".into());
            }
            if skipped {
                continue;
            }
            if row.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
                let (found, width) = (row.len(), names.len());
                return self
                    .refuse(start, format!("it has {found} cells, not {width}; quote those that hold the separator"));
            }
            let label = row.iter().find(|cell| !cell.is_empty()).map_or("", |label| label.trim_end_matches(':'));
            summary = SUMMARIES.iter().any(|word| label.eq_ignore_ascii_case(word)).then_some(start);
            for (columns, numbers) in groups.iter().zip(&mut numbers) {
                numbers.try_reserve(columns.len())?;
                for &column in *columns {
                    let cell = row.get(column).copied().unwrap_or("");
                    match self.number(cell) {
                        Ok(number) => numbers.push(number),
                        Err(problem) => {
                            let cell: String = cell.chars().take(40).collect();
                            return self.refuse(start, format!("{cell:?} in column {:?} {problem}", names[column]));
                        }
                    }
                }
            }
        }
        summary
            .map_or(Ok(numbers), |start| self.refuse(start, "it sums up the others and is no point; remove it".into()))
    }
}
