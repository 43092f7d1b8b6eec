# The Godot add-on and its demo (clients/godot)

GODOT_PROJECT := clients/godot
