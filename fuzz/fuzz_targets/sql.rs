#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| pintail::fuzzing::sql(text));
