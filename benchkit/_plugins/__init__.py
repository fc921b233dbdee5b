"""Finding plugins, importing their files, and starting a new one."""
