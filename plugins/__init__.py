"""The built-in plugins. Suites name them; their modules are not a public interface."""
