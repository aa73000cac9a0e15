"""The current user's menu entry, icon and `.hebb` association, on each platform."""
