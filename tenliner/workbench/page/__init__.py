"""The HTML page that plays a program. `emulator_shim/browser/` is its Spectrum, and the scripts here are its host."""
