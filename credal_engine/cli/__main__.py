from credal_engine.cli.main import main

raise SystemExit(main())
