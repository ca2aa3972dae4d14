//! The progress bar. indicatif draws it only on a terminal.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::output::{counted, printable};

/// A step that ends sooner never shows a bar, so that nothing flickers.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// The bar of one step, which is cleared when this is dropped.
pub(super) struct Progress {
    began: Instant,
    file: String,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn start() -> Self {
        Self { began: Instant::now(), file: String::new(), bar: None }
    }

    pub fn reading(&mut self, path: &Path) {
        self.file = printable(&path.file_name().unwrap_or_default().to_string_lossy()).into();
    }

    pub fn advance(&mut self, records: u64, bytes: u64, total_bytes: Option<u64>) {
        if self.began.elapsed() < DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| new_bar(total_bytes.is_some(), self.began));
        let doing = match total_bytes {
            Some(total) if bytes >= total => "read, now applying",
            _ => &self.file,
        };
        bar.set_message(format!("{}  {doing}", counted(records, "record")));
        bar.set_length(total_bytes.unwrap_or(0));
        bar.set_position(bytes);
    }

    /// Takes the bar off the screen while `print` writes.
    pub fn around(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

fn new_bar(has_length: bool, began: Instant) -> ProgressBar {
    let template = match has_length {
        true => "  {bar:24} {percent:>3}% {elapsed:>4}  {wide_msg}",
        false => "  {spinner} {elapsed:>4}  {wide_msg}",
    };
    let style = ProgressStyle::with_template(template);
    let bar = ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_elapsed(began.elapsed())
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(TICK);
    bar
}
