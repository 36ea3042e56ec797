"""3D Minesweeper: a ray caster, a camera, and the window around them."""
