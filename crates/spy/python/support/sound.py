import atexit
import math
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import wave
from typing import Any

_sound: dict[str, Any] = {"volume": 100, "tempo": 120, "voice": "", "speed": 0}
_players: list["subprocess.Popen[bytes]"] = []
_SYNTHESIZER = "Add-Type -A System.Speech; $s = New-Object Speech.Synthesis.SpeechSynthesizer; "


def _launch(commands: list[list[str]], **settings: str) -> "subprocess.Popen[bytes] | None":
    """Starts the first of the programs that this computer has."""
    for command in commands:
        if shutil.which(command[0]):
            quiet = subprocess.DEVNULL
            environment = {**os.environ, **settings}
            _players.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment))
            return _players[-1]
    return None


def start_sound(path: str) -> "subprocess.Popen[bytes] | None":
    path = os.path.abspath(path)
    os.stat(path)
    windows = ["powershell", "-NoProfile", "-Command", "(New-Object Media.SoundPlayer $env:SOUND).PlaySync()"]
    others = [["afplay", path], ["paplay", path], ["aplay", path], ["ffplay", "-nodisp", "-autoexit", path]]
    return _launch([windows] if sys.platform == "win32" else others, SOUND=path)


def play_sound(path: str) -> None:
    if player := start_sound(path):
        player.wait()


def wait_for_sounds() -> None:
    while _players:
        _players.pop().wait()


@atexit.register
def stop_all_sounds() -> None:
    for player in _players:
        player.terminate()
    wait_for_sounds()


def sound_seconds(path: str) -> float:
    """0 for anything but a WAV file."""
    try:
        with wave.open(path) as file:
            return round(float(file.getnframes() / file.getframerate()), 3)
    except (OSError, EOFError, wave.Error):
        return 0


def set_volume(percent: float) -> None:
    _sound["volume"] = min(max(percent, 0), 100)


def volume() -> Any:
    return _sound["volume"]


def set_tempo(beats_a_minute: float) -> None:
    _sound["tempo"] = max(beats_a_minute, 1)


def tempo() -> Any:
    return _sound["tempo"]


def rest(beats: float) -> None:
    time.sleep(max(beats, 0) * 60 / tempo())


def play_tone(hz: float, seconds: float, shape: str = "sine", decay: float = 0) -> None:
    """Takes as long on a computer that cannot play it."""
    rate, end = 22050, time.monotonic() + seconds
    count = int(rate * seconds)
    frames = bytearray()
    for index in range(count):
        phase = index * hz / rate % 1
        level = {
            "square": 1 if phase < 0.5 else -1,
            "saw": 2 * phase - 1,
            "triangle": 4 * abs(phase - 0.5) - 1,
            "noise": math.sin(index * index * 12.9898),
        }.get(shape, math.sin(math.tau * phase))
        envelope = min(1, index / 100, (count - index) / 100) * math.exp(-decay * index / rate)
        frames += struct.pack("<h", int(level * envelope * volume() * 160))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "tone.wav")
        with wave.open(path, "wb") as file:
            file.setparams((1, 2, rate, count, "NONE", ""))
            file.writeframes(frames)
        play_sound(path)
    time.sleep(max(end - time.monotonic(), 0))


def beep() -> None:
    play_tone(880, 0.2)


def play_note(note: Any, beats: float) -> None:
    """Takes a MIDI number, or a name such as C4, F#3 or Bb4."""
    if isinstance(note, str) and note[:1].isalpha():
        octave = int(note[1:].lstrip("#b") or 4)
        note = "C D EF G A B".index(note[0].upper()) + note.count("#") - note[1:].count("b") + 12 * (octave + 1)
    play_tone(440 * 2 ** ((float(note) - 69) / 12), beats * 60 / tempo())


def play_drum(drum: str, beats: float) -> None:
    pitch = {"bass drum": 60, "claves": 2500, "wood block": 900, "cowbell": 560, "triangle": 4000}.get(drum)
    decay = 5 if drum in ("open hi-hat", "crash cymbal", "triangle") else 25
    play_tone(pitch or 0, beats * 60 / tempo(), "sine" if pitch else "noise", decay)


def set_voice(name: str) -> None:
    _sound["voice"] = "" if name == "default" else name


def set_speech_speed(speed: float) -> None:
    _sound["speed"] = round(min(max(speed, -10), 10))


def start_speaking(text: object, path: str = "") -> "subprocess.Popen[bytes] | None":
    """Prints the words on a computer that has no voice."""
    voice, pace = _sound["voice"], str(175 + 12 * _sound["speed"])
    chosen = ["-v", voice] if voice else []
    script = (
        f"{_SYNTHESIZER}$s.Rate = {_sound['speed']}; $s.Volume = {round(volume())}; "
        "if ($env:VOICE) { $s.SelectVoice($env:VOICE) }; if ($env:SOUND) { $s.SetOutputToWaveFile($env:SOUND) }; "
        "$s.Speak($env:WORDS); $s.Dispose()"
    )
    mac = ["say", "-r", pace, *chosen, *(["--data-format=LEI16@22050", "-o", path] if path else []), "--", str(text)]
    options = ["-s", pace, "-a", str(round(volume())), *chosen, *(["-w", path] if path else []), "--", str(text)]
    others = [mac, ["espeak-ng", *options], ["espeak", *options]]
    commands = [["powershell", "-NoProfile", "-Command", script]] if sys.platform == "win32" else others
    speaker = _launch(commands, WORDS=str(text), VOICE=voice, SOUND=path)
    if not speaker:
        print(f"(no voice is installed) {text}", file=sys.stderr)
    return speaker


def speak(text: object) -> None:
    if speaker := start_speaking(text):
        speaker.wait()


def save_speech(text: object, path: str) -> None:
    if speaker := start_speaking(text, os.path.abspath(path)):
        speaker.wait()


def voice_names() -> list[str]:
    def lines(*command: str) -> list[str]:
        if not shutil.which(command[0]):
            return []
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()

    if sys.platform == "win32":
        return lines("powershell", "-NoProfile", "-Command", _SYNTHESIZER + "$s.GetInstalledVoices().VoiceInfo.Name")
    table = lines("espeak-ng", "--voices") or lines("espeak", "--voices")
    return [row.split("  ")[0] for row in lines("say", "-v", "?")] or [row.split()[3] for row in table[1:]]
