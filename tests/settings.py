import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="globewright-test-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
os.environ["GLOBEWRIGHT_DATA_DIR"] = _data_dir
# A developer's .env must not point the tests at a real model or database.
os.environ["GLOBEWRIGHT_ENV_FILE"] = os.devnull

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

# A file, because threads share it as they do in production.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
# Static files are tested on real servers. Django's test client would list them all for each test.
MIDDLEWARE = [name for name in MIDDLEWARE if "static" not in name]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
