@tool
extends EditorPlugin
## Adds Fracture to the editor.
