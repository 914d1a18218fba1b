"""The pages for people. They are rendered here, and work without their one script."""
