//! Results as Markdown tables.

pub enum Cell {
    Empty,
    Number(f64),
    Ratio(f64),
}

pub fn number(value: impl Into<Option<f64>>) -> Cell {
    value.into().map_or(Cell::Empty, Cell::Number)
}

pub fn ratio(above: impl Into<Option<f64>>, below: f64) -> Cell {
    above
        .into()
        .map_or(Cell::Empty, |above| Cell::Ratio(above / below))
}

/// A table that prints each row as it comes.
pub struct Table {
    /// For each column, the logarithms of its ratios.
    ratios: Vec<Vec<f64>>,
}

impl Table {
    pub fn new(title: &str, headings: &[&str]) -> Self {
        println!(
            "\n### {title}\n\n| {} |\n| --- |{}",
            headings.join(" | "),
            " --: |".repeat(headings.len() - 1)
        );
        Self {
            ratios: vec![Vec::new(); headings.len() - 1],
        }
    }

    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item = Cell>) {
        let mut line = format!("| {name} |");
        for (cell, ratios) in cells.into_iter().zip(&mut self.ratios) {
            line += &match cell {
                Cell::Empty => " |".to_owned(),
                Cell::Number(value) => format!(" {} |", three_figures(value)),
                Cell::Ratio(value) => {
                    ratios.push(value.ln());
                    format!(" {}× |", three_figures(value))
                }
            };
        }
        println!("{line}");
    }

    pub fn finish_with_means(mut self) {
        let mean = |logs: &Vec<f64>| {
            if logs.is_empty() {
                Cell::Empty
            } else {
                Cell::Ratio((logs.iter().sum::<f64>() / logs.len() as f64).exp())
            }
        };
        let means: Vec<_> = self.ratios.iter().map(mean).collect();
        self.row("Geometric mean", means);
    }
}

fn three_figures(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0);
    format!("{value:.*}", decimals as usize)
}

pub fn code(text: &str) -> String {
    format!("`{}`", text.replace('|', "\\|"))
}
