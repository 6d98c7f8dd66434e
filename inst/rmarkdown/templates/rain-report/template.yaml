name: Rain generator report
description: Fits a daily rain generator to a station file and checks it against the record.
create_dir: false
