"""What the windows of all the native games are made of: character cells, buttons, dialogs and the event loop."""
