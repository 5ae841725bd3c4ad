"""The annotation app's migrations and four more, which change tables and then change them back.

So a dump made after the first stands to today's tables as an old one will to a later version's.
"""

import pkgutil

from annotation import migrations

__path__ += migrations.__path__
LAST_REAL = max(module.name for module in pkgutil.iter_modules(migrations.__path__))
