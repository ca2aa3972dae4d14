//! Feeds libFuzzer's inputs to the target that `PINTAIL_FUZZ_TARGET` names.
//!
//! A panic does not end the search: the shortest input for each place is kept in the working folder.

#![no_main]

use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = env::var("PINTAIL_FUZZ_TARGET").unwrap_or_default();
    let found = pintail::fuzzing::TARGETS.iter().find(|(own, _)| *own == name);
    let (_, target) = found.expect("PINTAIL_FUZZ_TARGET names a target");
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        FIRST_PANIC.lock().unwrap().get_or_insert((place, info.to_string()));
    }));
    *target
});

/// Its place and its message.
static FIRST_PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let target = *TARGET;
    _ = panic::catch_unwind(|| target(input));
    if let Some((place, message)) = FIRST_PANIC.lock().unwrap().take() {
        let name = format!("panic-{}", place.replace(|it: char| !it.is_alphanumeric(), "-"));
        if !fs::metadata(&name).is_ok_and(|kept| kept.len() < input.len() as u64) {
            fs::write(&name, input).unwrap();
            fs::write(format!("{name}.txt"), message).unwrap();
        }
    }
});
