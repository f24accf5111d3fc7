"""Work that several modules need is done once in a run, by whichever worker needs it first."""

import fcntl
import shutil


def once_per_run(tmp_path_factory, name, build):
    """Returns a folder that `build(folder)` has filled. Other tests read it too, so copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    # The workers of one run share the parent of their folders.
    shared = base.parent if base.name.startswith("popen-") else base
    folder, done = shared / name, shared / f"{name}.done"
    with (shared / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder
