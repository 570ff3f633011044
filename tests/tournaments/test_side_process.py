from pathlib import Path

import psutil
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.side_process import SideProcess
from support.programs import need_root


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="this system does not schedule by session")
def test_it_gives_way_to_the_workers_where_cores_are_shared_by_session(tmp_path):
    need_root("because the kernel lets others change only ten sessions a second")
    ours, others = Path("/proc/self/autogroup").read_text(), set(psutil.Process().children())
    process = SideProcess(Database(tmp_path, create=True).folder)
    try:
        with pytest.raises(ArenaError, match="cup"):
            process.call(tournaments.find, "cup")
        (child,) = set(psutil.Process().children()) - others
        assert Path(f"/proc/{child.pid}/autogroup").read_text().split()[1:] == ["nice", "5"]
        assert Path("/proc/self/autogroup").read_text() == ours
    finally:
        process.stop()
