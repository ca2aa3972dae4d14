//! Goes through the producers, once or for as long as a scan is active.

use std::time::{Duration, Instant};

use jiff::civil::DateTime;

use super::pipeline::Pipeline;
use super::producer::Producer;
use crate::diagnostic::Result;
use crate::plan::Vigil;

/// Long enough for a process that waits for the database to get it.
const SHORTEST_WAIT: Duration = Duration::from_millis(200);

/// An active scan.
struct Watch {
    producer: usize,
    wait: Duration,
    ends: Instant,
}

pub(super) fn read_all<'a>(
    pipeline: &mut Pipeline<'a, '_>,
    producers: &mut [Box<dyn Producer<'a> + 'a>],
) -> Result<()> {
    let vigils =
        producers.iter().enumerate().filter_map(|(index, it)| Some((index, it.profile().vigil?)));
    let vigils: Vec<_> = vigils.filter(|_| !pipeline.context.settings().dry_run).collect();
    // A scan must end, even if the clock is stopped.
    let (began, now) = (Instant::now(), pipeline.context.session.environment().now().datetime());
    let time_until = |local: DateTime| {
        let from_start = Duration::try_from(now.duration_until(local)).unwrap_or_default();
        from_start.saturating_sub(began.elapsed())
    };
    if let Some(start) = vigils.iter().filter_map(|(_, vigil)| vigil.start).max() {
        pipeline.idle(time_until(start))?;
    }
    let watch = |(producer, vigil): (usize, &Vigil)| Watch {
        producer,
        wait: vigil.wait.max(SHORTEST_WAIT),
        ends: Instant::now()
            + vigil.stop.map(time_until).into_iter().chain(vigil.elapsed).min().unwrap_or_default(),
    };
    let mut watches: Vec<_> = vigils.into_iter().map(watch).collect();

    producers.iter_mut().try_for_each(|producer| producer.find(pipeline))?;
    pipeline.take_paused()?;
    producers.iter_mut().try_for_each(|producer| producer.read(pipeline))?;
    // Each scan looks once more when its time is up.
    loop {
        let now = Instant::now();
        watches.retain(|watch| watch.ends > now);
        let Some(wait) = watches.iter().map(|watch| watch.wait.min(watch.ends - now)).min() else {
            return Ok(());
        };
        pipeline.checkpoint()?;
        pipeline.idle(wait)?;
        for watch in &watches {
            producers[watch.producer].find(pipeline)?;
            producers[watch.producer].read(pipeline)?;
        }
    }
}
