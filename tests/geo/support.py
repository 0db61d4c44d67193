import json
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from skyfield.api import EarthSatellite, load
from skyfield.framelib import itrs

from codegen.data.dataset import Dataset
from codegen.geo import Geo
from tests.support.shared import ROOT

NOW = datetime(2030, 3, 1, 12, 0, 30, tzinfo=UTC)
TIMESCALE = load.timescale(builtin=True)
DOCUMENT = {"id": "document", "version": "1.0"}

# From "Revisiting Spacetrack Report #3" (Vallado and others, 2006), and CelesTrak for the ISS.
ISS = (
    "1 25544U 98067A   19343.69339541  .00001764  00000-0  38792-4 0  9991",
    "2 25544  51.6439 211.2001 0007417  17.6667  85.6398 15.50103472202482",
)
GEOSTATIONARY = (
    "1 25954U 99060A   04039.68057285 -.00000108  00000-0  00000-0 0  6847",
    "2 25954   0.0004 243.8136 0001765  15.5294  22.7134  1.00271289 15615",
)
MOLNIYA = (
    "1 08195U 75081A   06176.33215444  .00000099  00000-0  11873-3 0   813",
    "2 08195  64.1586 279.0717 6877146 264.7651  20.2257  2.00491383225656",
)
DECAYING = (
    "1 28872U 05037B   05333.02012661  .25992681  00000-0  24476-3 0  1534",
    "2 28872  96.4736 157.9986 0303955 244.0492 110.6523 16.46015938 10708",
)
OMM = {
    "OBJECT_NAME": "ISS (ZARYA)",
    "NORAD_CAT_ID": 25544,
    "EPOCH": "2019-12-09T16:38:29.363424",
    "MEAN_MOTION": 15.50103472,
    "ECCENTRICITY": 0.0007417,
    "INCLINATION": 51.6439,
    "RA_OF_ASC_NODE": 211.2001,
    "ARG_OF_PERICENTER": 17.6667,
    "MEAN_ANOMALY": 85.6398,
    "BSTAR": 3.8792e-5,
}


def expand(*packets, interval=None, **world):
    document = DOCUMENT | ({"clock": {"interval": interval}} if interval else {})
    return Geo(now=NOW, **world).expand([document, *packets])


def expanded(*packets, **options):
    expansion = expand(*packets, **options)
    assert expansion.violations == []
    return expansion.packets


def fault(*packets, **options):
    [violation] = expand(*packets, **options).violations
    return violation


def points_file(records, name="rows.csv", **columns):
    """A table whose columns x and y are its geometry."""
    geometries = [{"type": "Point", "coordinates": [r["x"], r["y"]]} if "x" in r else None for r in records]
    return {name: Dataset.from_records(name, "CSV", records, geometries, **columns)}


def as_cesium_sees(documents):
    """For each (packets, id, seconds from the clock's start), the Earth-fixed positions that Cesium gives."""
    jobs = [
        {"packets": p, "id": name, "seconds": list(map(float, seconds))} for p, name, seconds in documents
    ]
    script = Path(__file__).with_name("evaluate.js")
    done = subprocess.run(["node", script], input=json.dumps(jobs), capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return [np.array(positions) for positions in json.loads(done.stdout)]


def skyfield_times(start, seconds):
    return TIMESCALE.from_datetimes(
        [datetime.fromisoformat(start) + timedelta(seconds=int(s)) for s in seconds]
    )


def as_skyfield_sees(lines, start, seconds):
    return EarthSatellite(*lines, ts=TIMESCALE).at(skyfield_times(start, seconds)).frame_xyz(itrs).m.T
