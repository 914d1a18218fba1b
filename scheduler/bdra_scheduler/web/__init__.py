"""The web service: pages for people and routes for programs, on the commands' workflows."""
