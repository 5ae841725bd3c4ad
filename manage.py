#!/usr/bin/env python
from intercoder.__main__ import main

if __name__ == "__main__":
    main()
