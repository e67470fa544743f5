"""What all commands share: help, the version, and how the program ends."""

import os
import re
import signal

import pytest

from harness import ROOT

COMMANDS = sorted(path.stem for path in (ROOT / "cli" / "commands").glob("*.c"))


def test_the_version(tilelab):
    assert re.fullmatch(r"tilelab \d+\.\d+\.\d+\n", tilelab("--version").stdout)


def test_the_overview_lists_every_command(tilelab):
    overview = tilelab("--help").stdout
    assert re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE) == COMMANDS
    assert tilelab("", status=2).stderr == overview


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(tilelab, command):
    text = tilelab(f"{command} --help").stdout
    assert text.startswith(f"Usage: tilelab {command} ")
    assert f"tilelab {command}" in text.split("Example:\n")[1]
    assert tilelab(f"help {command}").stdout == text


def test_help_on_a_workload_has_the_common_options(tilelab):
    text = tilelab("sim cholesky --help").stdout
    assert "--device-mem SIZE" in text and "--restart" not in text
    assert re.search(r"--no-check +real runs only", text)


def test_a_misspelt_command_or_flag_gets_the_nearest_name(tilelab):
    assert "did you mean 'platform'?" in tilelab.refusal("platfrom")
    assert "did you mean '--set'?" in tilelab.refusal("platform mirage --sett a=b")


def test_a_full_disk_under_standard_output_is_a_failure(tilelab):
    with open("/dev/full", "w") as full:
        assert "No space left" in tilelab.refusal("platform mirage", stdout=full, status=3)


def test_a_closed_pipe_is_a_failure(tilelab):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert "Broken pipe" in tilelab.refusal("platform mirage", stdout=pipe, status=3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_gives_a_message_and_its_status(tilelab, tmp_path, number):
    os.mkfifo(tmp_path / "slow.json")
    with tilelab.start("platform slow.json",
                       preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        with open(tmp_path / "slow.json", "w"):  # returns once tilelab is reading
            process.send_signal(number)
            _, message = process.communicate(timeout=10)
    assert process.returncode == 128 + number and message.startswith("tilelab: ")
