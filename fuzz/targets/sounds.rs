//! WAV, ADPCM and MP3.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(info) = greenflag_audio::probe(data) {
        assert!(info.rate > 0);
    }
    drop(greenflag_audio::decode(data));
});
