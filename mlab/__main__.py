from mlab.cli import main

raise SystemExit(main())
