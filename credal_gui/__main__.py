from credal_gui.app import main

raise SystemExit(main())
