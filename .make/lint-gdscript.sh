#!/bin/bash
# Runs Godot's analyser on GDScript files, in a copy of a project, to which those from outside it are added.
# usage: lint-gdscript.sh GODOT PROJECT FILES...
set -euo pipefail

godot=$1 project=$2
shift 2
HOME=$(mktemp --directory)
trap 'rm -rf "$HOME"' EXIT
unset "${!XDG_@}"
copy=$HOME/project
cp -r "$project" "$copy"
for file; do
    [[ $file = "$project"/* ]] || cp --parents "$(dirname "$file")"/*.gd "$copy"
done

# The import makes classes known by name. What it says of the scripts, the analyser says again.
"$godot" --headless --path "$copy" --import --recovery-mode >"$HOME/log" 2>&1 || { cat "$HOME/log"; exit 1; }
"$godot" --headless --no-header --path "$copy" --script "$(realpath .make/analyse.gd)" -- "${@#"$project"/}"
