# Routine headlines are put together from these parts: a company, one of `says`, and one of `then`.
- label: Financials - Positive
  says: [posts higher profit, beats profit forecasts, raises earnings guidance, reports record revenue, lifts dividend as profit grows]
  then: &results [for the first quarter, for the second quarter, for the half year, for the full year, on cost changes, in trading update]
- label: Financials - Negative
  says: [posts wider loss, misses earnings forecasts, warns of a loss, cuts profit outlook, scraps dividend after loss]
  then: *results
- label: Stock News - Positive
  says: [shares surge, stock rallies, shares climb 6%, stock soars to a high, shares rebound]
  then: &trading [in early trading, at the close, on heavy volume, for a third day, after hours, as markets reopen]
- label: Stock News - Negative
  says: [shares tumble, stock slides, shares fall 5%, stock sinks to a low, shares drop]
  then: *trading
- label: Analyst - Positive
  says: [upgraded to buy, price target raised, named a top pick, upgraded to outperform]
  then: &brokers [by broker, by analysts, after analyst review, in broker note, by two analysts]
- label: Analyst - Negative
  says: [downgraded to sell, price target cut, downgraded to underperform, rating lowered]
  then: *brokers
- label: Labor - Negative
  says: [workers go on strike, to cut 500 jobs, staff vote to strike, lays off workers]
  then: [over pay, as union talks fail, in dispute over shifts, despite union appeal, next month]
- label: Deals - Positive
  says: [wins contract, signs supply deal, lands five-year contract, agrees partnership deal]
  then: [worth 80 million, with the government, in Asia, with port operator, with hospital group]
- label: Regulation - Negative
  says: [fined by regulator, faces watchdog inquiry, censured by regulator, under investigation by watchdog]
  then: [over billing, over safety checks, over late filings, over its adverts, over pricing]
- label: Executive Movement - Neutral
  says: [names new finance chief, appoints chairman, names chief operating officer, appoints new director]
  then: [from January, after search, in planned handover, from within, as predecessor retires]
