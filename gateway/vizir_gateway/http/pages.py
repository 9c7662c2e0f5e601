"""The addresses that people open, and their files under web/."""

PAGES = {"/": "index.html", "/study": "study/index.html"}
