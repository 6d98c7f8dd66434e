read_lines <- function(lines, ...) {
  file <- withr::local_tempfile(fileext = ".csv")
  writeLines(lines, file)
  quietly(read_rain(file, ...))
}

test_that("each service's file gives its figures, less the flagged values", {
  figures <- function(file, ...) {
    mm <- quietly(read_rain(real_data("stations", file), ...))$mm
    c(length(mm), sum(is.na(mm)), sum(mm > 0, na.rm = TRUE), sum(mm, na.rm = TRUE))
  }
  expect_equal(figures("noaa_cdo_sitka.csv", units = "in"), c(405, 0, 240, 1906.27))
  expect_refusal(figures("noaa_cdo_sitka.csv"), "units =")
  expect_equal(figures("ghcn_new_york.dly"), c(5844, 2, 1943 - 1, 17511 - 37.3))
  expect_equal(figures("eccc_vancouver.csv"), c(366, 5, 188, 1321))
  expect_equal(figures("bom_sydney.csv"), c(7183, 10 + 1, 2638 - 1, 22532.6 - 0.4))
  expect_equal(figures("knmi_heibloem.txt"), c(9801, 0, 4923, 20494.1))
  expect_equal(figures("dwd_03987.txt"), c(550, 0, 262, 808.7))
  both <- read_rain(real_data("stations", c("dwd_03987.txt", "knmi_heibloem.txt")))
  expect_equal(unique(both$station), c("3987", "967"))
})

test_that("the services' codes and flags are understood", {
  expect_equal(
    read_lines(c(
      "# RH = rain",
      "# STN,YYYYMMDD,   RH",
      "260,20200101,   -1",
      "260,20200102,   25",
      "260,20200103,     "
    ))$mm,
    c(0, 2.5, NA)
  )
  expect_equal(
    read_lines(c(
      "STATIONS_ID;MESS_DATUM; RSK;RSKF;eor",
      "1;20200101;-999;6;eor",
      "1;20200102;1.5;6;eor"
    ))$mm,
    c(NA, 1.5)
  )
  canada <- c(
    "Climate ID,Date/Time,Total Rain (mm),Total Precip (mm),Total Precip Flag",
    paste0("7,2020-01-0", 1:4, ",0,", c("0,T", "0,C", "9,A", "2,E"))
  )
  expect_equal(read_lines(canada)$mm, c(0, NA, NA, 2))
  online <- c(
    "STATION,DATE,PRCP,PRCP_ATTRIBUTES,DAPR",
    paste0("S,2020-01-0", 1:5, ",", c("0,\"T,,7\",", "9,\",O,7\",", "0,,", ",,2", "1,\",,7\","))
  )
  expect_equal(read_lines(online, units = "mm")$mm, c(0, NA, NA, NA, 1))
  ghcn <- read_lines(paste0(
    "XX000000001202302PRCP",
    "   12  7    0T 7   50 X7",
    strrep("-9999   ", 28)
  ))
  expect_equal(ghcn$mm, c(1.2, 0, rep(NA, 26)))
})

test_that("a plain table reads the same however it was saved", {
  expected <- data.frame(date = as.Date("2024-01-30") + 0:2, mm = c(1.5, 0, NA))
  for (lines in list(
    c("date,rain_mm", "2024-01-30,1.5", "2024-01-31,0", "2024-02-01,NA"),
    c(
      "Gauge report, 2024-03-01",
      "",
      "Datum;Rain (mm);",
      "01.02.2024;-99;",
      "30.01.2024;1,5;",
      ";;",
      "31.01.2024;T;",
      "Total;1,5;"
    ),
    c("Date\tPrecip (cm)", "1/30/2024 09:00\t0.15", "1/31/2024 09:00\t0", "2/1/2024 09:00\t-"),
    c("year,month,day,mm,tmax", "2024,1,30,1.5,3", "2024,1,31,0,4", "2024,1,31,0,4", "2024,2,1,,5"),
    c("when,mm", "30 Jan 2024,1.5", "31 January 2024,0", "1-Feb-2024,9999"),
    c("20240130,0;1,5", "20240131,0;0,0", "2.0240201E+07;"),
    c("date,rain", ",mm", "2024-01-30,1.5", "2024-01-31,0", "2024-02-01,", "Total,12345"),
    c(
      "date,mm,note",
      "2024-01-30,1.5,",
      "Date,MM,Note",
      "2024-01-31,0,date uncertain",
      "2024-02-01,999.99,"
    ),
    c("20240130.0,1.5", "20240131.0,0.0", "20240201.0,NaN")
  )) {
    expect_equal(read_lines(lines, units = "mm")[-1], expected)
  }
})

test_that("stations keep the order in which they are met, and their names", {
  rain <- read_lines(c(
    "station,date,mm",
    paste0(c("b", "c", "a", "c"), ",2024-01-0", 4:1, ",", 1:4)
  ))
  expect_equal(rain$station, c("b", "c", "c", "a"))
  expect_equal(rain$mm, c(1, 4, 2, 3))
})

test_that("an ambiguous file is refused with its cause", {
  expect_refusal(read_lines(c("date,rain", "2024-01-01,1")), "units =")
  expect_refusal(read_lines(c("date,mm", "01/02/2024,1", "02/02/2024,0")), "swapped")
  expect_equal(
    read_lines(c("date,mm", "01/02/24,1"), date_format = "%d/%m/%y")$date,
    as.Date("2024-02-01")
  )
  expect_refusal(read_lines(c("date,mm", "2024-02-30,1")), "2024-02-30")
  expect_refusal(read_lines(c("date,mm", "20240228,0", "20240230,1")), "20240230")
  expect_refusal(read_lines(c("#DIV/0!,1", "20240202,0"), units = "mm"), "DIV")
  expect_refusal(read_lines(c("date,mm", "2024-02-01,lots")), "lots")
  expect_refusal(
    read_lines(c("date,mm", "2024-02-01 01:00,1", "2024-02-01 02:00,2")),
    "two amounts"
  )
  expect_refusal(read_lines(c("date,a,b", "2024-02-01,1,2")), "amount =")
  expect_equal(read_lines(c("date,a,b", "2024-02-01,1,2"), amount = b, units = "in")$mm, 50.8)
  expect_refusal(read_lines(c("date,snow_cm", "2024-02-01,1")), "amount =")
  expect_refusal(read_rain("no such file"), "no such file")
  expect_refusal(wet_days(c(0, -99)), "row 2")
})

test_that("only KNMI's RH is rain", {
  expect_equal(read_lines(c("yyyymmdd,tmax,rh,rain (mm)", "20200101,20,85,3"))$mm, 3)
})

test_that("units are read with their scale", {
  read <- function(name, ...) read_lines(c(paste0("date,", name), "2020-01-01,50"), ...)$mm
  for (unit in c("mm/10", "mm*10", "0.1 mm", "0.1mm", "1/10 mm", "tenths of mm", "tenths")) {
    expect_equal(read(paste0("Rain (", unit, ")")), 5)
  }
  for (unit in c("0.01 in", "1/100 in", "hundredths of inches", "in x 100")) {
    expect_equal(read(paste0("Rain (", unit, ")")), 12.7)
  }
  expect_equal(
    c(read("rain_0_1mm"), read("Rain 24h (mm)"), read("Rain gauge 1 (mm)")),
    c(5, 50, 50)
  )
  expect_equal(
    c(read("Rain (mm to nearest 0.1)"), read("Rain (.01 in)"), read("precip_in_x100")),
    c(50, 12.7, 12.7)
  )
  expect_refusal(read("rain_01mm"), "units =")
  expect_refusal(read("Rain (mm) 0.1 resolution"), "units =")
  expect_equal(read("Rain (0.1 mm resolution)", units = "mm"), 50)
  fractional <- c("date,Rain (0.1 mm)", "2020-01-01,12.4")
  expect_refusal(read_lines(fractional), "units =")
  expect_equal(read_lines(fractional, units = "mm")$mm, 12.4)
  expect_refusal(read("Rain (tenths of inches)"), "units =")
  expect_refusal(read("Rain (0.01 mm)"), "units =")
})

test_that("no station is taken for a comment or a total, or loses a letter", {
  file <- function(stations) {
    c("gauge,date,mm", paste0(rep(stations, each = 2), ",2020-01-0", 1:2, ",1"))
  }
  stations <- c("#1001", "260", "#2 North", "Total Wreck")
  footer <- c("#260,2020-01-03,5", "#260,2020-01-04,5", "# checked", "Total rain,2020-01-31,8")
  expect_equal(read_lines(c(file(stations), footer))$station, rep(stations, each = 2))
  expect_equal(read_lines(c(file("#1"), "#2,2020-01-01,1"))$station, c("#1", "#1", "#2"))
  path <- withr::local_tempfile(lines = c(file("North"), "#2,2020-01-01,1"))
  expect_message(read_rain(path), "comments.*#2")
  stations <- c("\u00c5s", "\u00d8s")
  path <- withr::local_tempfile()
  writeLines(iconv(file(stations), "UTF-8", "latin1"), path, useBytes = TRUE)
  expect_refusal(read_rain(path), "encoding")
  expect_equal(unique(read_rain(path, encoding = "latin1")$station), stations)
  text <- paste0(c("\ufeff", file("\u041c\u043e")), c("", "\n", "\n", "\n"), collapse = "")
  writeBin(iconv(text, "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]], path)
  expect_refusal(read_rain(path), "encoding")
  expect_equal(read_rain(path, encoding = "UTF-16LE")$station[1], "\u041c\u043e")
  expect_refusal(read_rain(path, encoding = "runes"), "encoding")
})

test_that("a format for short years leaves long ones whole", {
  rain <- read_lines(c("date,mm", "13/01/2019,1", "14/01/21,2"), date_format = "%d/%m/%y")
  expect_equal(rain$date, as.Date(c("2019-01-13", "2021-01-14")))
})

test_that("no row is lost above where the number of fields settles", {
  rows <- paste0(as.Date("2020-01-01") + 0:365, ",1.5")
  expect_refusal(read_lines(replace(rows, 2, "2020-01-02,1.5,E"), units = "mm"), "fields")
  expect_equal(read_lines(c("date,mm", paste0(rows, ",")))$mm, rep(1.5, 366))
  noted <- c("date,mm,note", "2020-01-01,1,\"wet on", "2020-01-01 too\"", "2020-01-02,2,")
  expect_equal(read_lines(noted)$mm, 1:2)
})

test_that("other measures are not rain, and other names hold stations", {
  expect_refusal(read_lines(c("date,precip_probability,qpf", "2020-01-01,80,1")), "Which column")
  long <- c(
    "ID,DATE,ELEMENT,VALUE",
    "A,20200101,PRCP,5",
    "A,20200102,TMAX,250",
    "A,20200103,PRCP,0"
  )
  expect_equal(
    read_lines(long, units = "0.1mm")[c("station", "mm")],
    data.frame(station = "A", mm = c(0.5, 0))
  )
  places <- c("Location,date,mm", "A,2020-01-01,1", "B,2020-01-02,1")
  expect_equal(read_lines(places)$station, c("A", "B"))
})

test_that("a day's total is told from a running one, and a blank place is no station", {
  read <- function(header, rest) {
    read_rain(withr::local_tempfile(lines = c(header, paste0("2024-01-0", 1:4, ",2,", rest))))$mm
  }
  expect_equal(read("date,Rain last 24 hours (mm),Rain month to date (mm)", 2 * 1:4), rep(2, 4))
  expect_equal(read("date,rain_24hours_mm,rain_hours", 1:4), rep(2, 4))
  expect_equal(read("date,rain_mm,location", c("", "", "roof", "")), rep(2, 4))
  expect_equal(read("date,rain_mm,id", ""), rep(2, 4))
})

test_that("units are read from a row or a column of them", {
  rows <- c("2020-01-01,1,5", "2020-01-02,0,6")
  expect_equal(read_lines(c("date,rain,rad", "UTC,in,W/m2", rows))$mm, c(25.4, 0))
  expect_equal(read_lines(c("date,rain,rad", "TS,0.1 mm,", ",Tot,Avg", rows))$mm, c(0.1, 0))
  expect_equal(read_lines(c("date,rain (in/day),rad", rows))$mm, c(25.4, 0))
  expect_equal(read_lines(c("date,rain,rad", ",in,", rows), units = "mm")$mm, c(25.4, 0))
  expect_equal(read_lines(c("date,rain,units", "2020-01-01,1,inches"))$mm, 25.4)
  expect_refusal(read_lines(c("date,rain,unit", "2020-01-01,1,in", "2020-01-02,1,mm")), "several")
  expect_refusal(read_lines(c("date,mm,rad", "unknown,1,5", rows)), "unknown")
  expect_refusal(read_lines(c("date,rained,depth_mm", rows), units = "mm"), "amount =")
})

test_that("stations are not pooled for want of a column `station`", {
  for (name in c("station_code", "StationID", "site_name", "STAID", "city")) {
    rain <- read_lines(c(paste0(name, ",date,mm"), "A,2020-01-01,1", "B,2020-01-02,0"))
    expect_equal(rain$station, c("A", "B"))
  }
  expect_refusal(fit_rain(stats::setNames(rain[c(1, 1, 2), ], c("site", "date", "mm"))), "station")
})

test_that("doubtful columns do not settle the station or the units", {
  rows <- paste0(c("A", "A", "B", "B"), ",Leeds,2024-01-0", 1:4, ",1")
  expect_equal(unique(read_lines(c("id,city,date,mm", rows))$station), c("A", "B"))
  expect_length(unique(read_lines(c("gage,x,date,mm", rows))$station), 1)
  expect_refusal(read_lines(c("location,x,date,mm", rows, ",,2024-01-05,0")), "missing")
  expect_refusal(read_lines(c("date,rain_in_day", "2024-01-01,10")), "units =")
  expect_refusal(read_lines(c("date,precip,units", "2024-01-01,1,mm/h"), units = "mm"), "rate")
  expect_refusal(read_lines(c("date,rain_mm,units", "2024-01-01,1,in")), "several")
  expect_refusal(read_lines(c("date,rain,unit", "2024-01-01,1,mm", "2024-01-02,1,m")), "several")
  expect_equal(read_lines(c("date,rain,snow,unit", "2024-01-01,1,5,cm"), units = "mm")$mm, 1)
  expect_equal(read_lines(c("date,precip rate (mm/day),RainYTD_mm", "2024-01-01,1,9"))$mm, 1)
  mm <- function(header, row) read_lines(c(paste0("date,", header), paste0("2024-01-01,", row)))$mm
  expect_equal(mm("rain,quality,units", "1,good,in"), 25.4)
  expect_equal(mm("snow,units,rain,units", "1,cm,3,mm"), 3)
  expect_equal(mm("Rain (inches per day)", "1"), 25.4)
  expect_refusal(mm("rain_mm_hr", "1"), "rate")
  blocks <- paste0(c("A", "", "B", ""), ",2024-01-0", 1:4, ",1")
  expect_refusal(read_lines(c("name,date,mm", blocks)), "missing")
  expect_equal(read_lines(c("date,rain", "day to 0900,mm", "2024-01-01,1"))$mm, 1)
  traces <- c("date,mm", "Jan 1 2024,T", "Jan 2 2024,T", "Jan 3 2024,4")
  expect_equal(read_lines(traces)$mm, c(0, 0, 4))
})

test_that("units belong to the measurement beside them, and notes are not stations", {
  mm <- function(header, row, ...) {
    read_lines(c(paste0("date,", header), paste0("2024-01-01,", row)), ...)$mm
  }
  expect_equal(mm("rain,snow,unit", "1.2,,cm", units = "mm"), 1.2)
  expect_equal(mm("rain,unit,snow,unit", "1.2,mm,,cm"), 1.2)
  expect_equal(mm("rain_mm,wind,units", "1.2,,km/h"), 1.2)
  expect_equal(mm("rain,qualifier,units", "1,,in"), 25.4)
  expect_equal(mm("rain,altimeter,units", "1,30,in", units = "mm"), 1)
  expect_equal(mm("lat,lon,unit,rain", "51.2,0.3,in,1"), 25.4)

  noted <- function(column, notes, ...) {
    read_lines(c(paste0("date,mm,", column), paste0("2024-01-0", 1:4, ",1,", notes)), ...)
  }
  expect_length(unique(noted("name", c("", "Storm Ciara", "", ""))$station), 1)
  expect_length(unique(noted("name", c("Kew", "", "", ""))$station), 1)
  two <- paste0(as.Date("2024-01-01") + 0:29, ",1,", rep(c("", "Kew"), c(20, 10)))
  expect_refusal(read_lines(c("date,mm,name", two)), "station = NA")
  expect_equal(nrow(read_lines(c("date,mm,name", two, "2024-01-31,1,"))), 31)
  expect_refusal(noted("location", c("A", "", "B", "")), "station = NA")
  expect_length(unique(noted("location", c("A", "", "B", ""), station = NA)$station), 1)
})
