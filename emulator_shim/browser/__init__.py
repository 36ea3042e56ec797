"""The Spectrum in JavaScript, for a web page.

`z80.py` translates SkoolKit's Z80. The `.js` files are the hardware around it, and each follows a Python module.
`linker.py` joins them into one script, and `start_state.py` captures a Python machine for them to go on from.
"""
