"""A server's settings, from its configuration file or its own listing, as facts.

    read_settings("[mysqld]\\ninnodb-buffer-pool-size = 32G")   # {"setting.innodb_buffer_pool_size": "32G"}

`listings` reads the forms that servers print and `conf` the files. `omitted` says which are not kept.
"""

from apps.formats.settings.facts import NEXT_FILE, SETTING, read_settings

__all__ = ["NEXT_FILE", "SETTING", "read_settings"]
