use greenflag_audio::{Format, Info, decode, probe};

fn wav(tag: u16, channels: u16, bits: u16, extra: &[u8], data: &[u8]) -> Vec<u8> {
    let block = channels * bits.div_ceil(8);
    let format = [
        &tag.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &8000u32.to_le_bytes(),
        &(8000 * u32::from(block)).to_le_bytes(),
        &block.to_le_bytes(),
        &bits.to_le_bytes(),
        extra,
    ];
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunk(b"fmt ", &format.concat()), chunk(b"data", data)].concat())
}

/// Blocks of five samples, in six bytes.
fn adpcm(channels: u16, data: &[u8]) -> Vec<u8> {
    wav(0x11, channels, 4, &[2, 0, 5, 0], data)
}

/// Silent frames of 1,152 samples, at 44.1 kHz and 128 kbit/s.
fn mp3(frames: usize) -> Vec<u8> {
    [&[0xFF, 0xFB, 0x90, 0xC0][..], &[0; 413]].concat().repeat(frames)
}

#[test]
fn pcm_of_any_depth_becomes_one_channel() {
    let stereo = wav(1, 2, 16, &[], &[100i16, 300, -50, -150].map(i16::to_le_bytes).concat());
    assert_eq!(probe(&stereo).unwrap(), Info { format: Format::Wav, rate: 8000, sample_count: 2 });
    assert_eq!(decode(&stereo).unwrap().samples, [200, -100]);
    assert_eq!(decode(&wav(1, 1, 8, &[], &[128, 192])).unwrap().samples, [0, 16384]);
    assert_eq!(decode(&wav(3, 1, 32, &[], &(-0.5f32).to_le_bytes())).unwrap().samples, [-16384]);
}

#[test]
fn a_file_that_was_cut_short_has_the_samples_that_are_left() {
    let whole = wav(1, 1, 16, &[], &[1; 20_000]);
    let cut = &whole[..whole.len() - 10_000];
    assert_eq!((probe(cut).unwrap().sample_count, decode(cut).unwrap().samples.len()), (5000, 5000));
}

#[test]
fn adpcm_has_the_rounding_and_length_that_scratch_gives_it() {
    let file = adpcm(1, &[10, 0, 0, 0, 0x77, 0x0F, 0xFF, 0x7F, 88, 0, 0x91, 0]);
    assert_eq!(probe(&file).unwrap(), Info { format: Format::Adpcm, rate: 8000, sample_count: 9 });
    assert_eq!(decode(&file).unwrap().samples, [10, 21, 51, -12, -3, 32767, 32767, 21595, 24980]);
    assert!(probe(&adpcm(2, &[0; 12])).unwrap_err().to_string().contains("2 channels"));
}

#[test]
fn mp3_is_measured_past_its_tag() {
    let tagged = [&b"ID3\x03\0\0\0\0\x06\x42"[..], &mp3(2), &mp3(10)].concat();
    assert_eq!(probe(&tagged).unwrap(), Info { format: Format::Mp3, rate: 44_100, sample_count: 11_520 });
    assert_eq!(decode(&tagged).unwrap().samples.len(), 11_520);
}

#[test]
fn mp3_is_measured_without_the_delay_and_padding_of_its_encoder() {
    // Ten frames follow, with 576 samples of delay and 1,000 of padding.
    let tag = [&b"Info\0\0\0\x01\0\0\0\x0aLAME3.100"[..], &[0; 12], &[0x24, 0x03, 0xE8]].concat();
    let mut file = mp3(11);
    file[21..][..tag.len()].copy_from_slice(&tag);
    assert_eq!((probe(&file).unwrap().sample_count, decode(&file).unwrap().samples.len()), (9944, 9944));
}

#[test]
fn damage_is_an_error_or_a_shorter_sound() {
    assert!(probe(b"").is_err() && probe(b"<svg/>").unwrap_err().to_string().contains("not a WAV or MP3"));
    for file in [wav(1, 2, 16, &[], &[7; 16]), adpcm(1, &[7; 15]), mp3(2)] {
        for (index, byte) in (0..file.len().min(60)).flat_map(|index| [(index, 0), (index, 0xFF)]) {
            let mut damaged = file.clone();
            damaged[index] = byte;
            for file in [&damaged[..], &file[..index]] {
                assert_eq!(probe(file).map(|info| info.rate).ok(), decode(file).map(|clip| clip.rate).ok());
            }
        }
    }
}
