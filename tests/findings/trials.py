"""Stand-ins for a trial, light enough for another process to load at once."""

import os
import threading


class Echo:
    def verdict(self):
        print("noise on standard output")
        return os.getpid(), os.nice(0) if hasattr(os, "nice") else 19


class Endless:
    def verdict(self):
        threading.Event().wait()
