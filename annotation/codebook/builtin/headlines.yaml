name: Headlines
guidelines: >
  Judge each headline **for its target company**: choose the one category that fits best, then
  whether the news is good, neutral or bad for that company. One headline can be good for one
  company and bad for another. Use a category under Ignored when it holds no news about the target.


  The factors and categories are those of Nuñez, Duchon and Duong (2019), Appendix A. The
  definitions and examples here are Intercoder's own.
group_word: factor
labels:
- name: Financials
  labels:
  - name: Analyst
    valence: true
    definition: Ratings, price targets and forecasts by outside analysts.
    examples:
    - Broker upgrades the company to buy and lifts its price target
  - name: Bankruptcy
    valence: true
    definition: Insolvency, default, debt restructuring and recovery from them.
    examples:
    - Company files for protection from creditors
  - name: Financials
    valence: true
    definition: Earnings, revenue, guidance, dividends, debt and funding.
    examples:
    - Company's quarterly profit beats forecasts
  - name: Stock News
    valence: true
    definition: Moves in the share price, listings and trading.
    examples:
    - Company shares slide 6% in early trading
- name: Government
  labels:
  - name: Politics
    valence: true
    definition: Lobbying, elections, trade policy and politicians' remarks.
    examples:
    - Senator attacks company over its lobbying
  - name: Regulation
    valence: true
    definition: Rules, approvals, inquiries and fines by regulators.
    examples:
    - Regulator fines company for breaking licence rules
  - name: Taxes
    valence: true
    definition: Tax bills, credits, disputes and changes in tax law.
    examples:
    - Company wins dispute over back taxes
- name: Partners & Competitors
  labels:
  - name: Competition
    valence: true
    definition: Rivalry, market share and antitrust.
    examples:
    - Company loses market share to a cheaper rival
  - name: Deals
    valence: true
    definition: Contracts, partnerships and joint ventures.
    examples:
    - Company signs five-year contract with hospital group
  - name: Mergers & Acquisitions
    valence: true
    definition: Buying, selling or merging companies or their units.
    examples:
    - Company agrees to buy smaller rival
- name: Operations
  labels:
  - name: Attacks & Disasters
    valence: true
    definition: Accidents, fires, weather and physical attacks.
    examples:
    - Fire shuts company's main plant
  - name: Cyber Issues
    valence: true
    definition: Hacks, data breaches, outages and digital security.
    examples:
    - Hackers steal customer records from company
  - name: Expansion & Contraction
    valence: true
    definition: Opening, growing, shrinking or closing sites and markets.
    examples:
    - Company to open twenty new stores
  - name: Labor
    valence: true
    definition: Hiring, layoffs, pay, unions and working conditions.
    examples:
    - Workers at company vote to strike over pay
  - name: Supply Chain
    valence: true
    definition: Suppliers, materials, shortages and logistics.
    examples:
    - Parts shortage delays company's deliveries
- name: Products & Services
  labels:
  - name: Intellectual Property
    valence: true
    definition: Patents, trademarks, copyright and trade secrets.
    examples:
    - Court upholds company's battery patent
  - name: Product
    valence: true
    definition: Launches, features, trials, reviews and withdrawals.
    examples:
    - Company unveils a lighter, cheaper model
  - name: Product Liability
    valence: true
    definition: Recalls, defects and claims of harm from a product.
    examples:
    - Company recalls heaters over burn risk
  - name: Public Sentiment
    valence: true
    definition: Reputation, awards, boycotts and customers' opinion.
    examples:
    - Customers call for boycott of company
  - name: Sales
    valence: true
    definition: Units sold, orders, demand and pricing.
    examples:
    - Company's holiday sales hit a record
- name: Management
  labels:
  - name: Executive Movement
    valence: true
    definition: Appointments, departures and succession at the top.
    examples:
    - Company names new chief executive
  - name: Executives
    valence: true
    definition: What leaders say, do and are paid.
    examples:
    - Company chief defends her bonus in interview
  - name: Insider Transactions
    valence: true
    definition: Officers or directors buying or selling the company's shares.
    examples:
    - Company director sells 40,000 shares
  - name: Misconduct
    valence: true
    definition: Fraud, bribery, harassment and other wrongdoing inside the company.
    examples:
    - Former company finance chief charged with fraud
  - name: Shareholders
    valence: true
    definition: Investors' stakes, votes, campaigns and lawsuits.
    examples:
    - Activist investor demands seats on company's board
- name: Ignored
  labels:
  - name: Conference
    definition: Notices of talks, calls and events.
    examples:
    - Company to present at investor conference on Tuesday
  - name: Crime
    definition: Crime in which the company is only the scene.
    examples:
    - Man arrested after robbery outside company store
  - name: Marketing
    definition: Adverts, promotions and sponsored pieces.
    examples:
    - Save 20% at company this weekend
  - name: Non-English
    definition: The headline is not in English.
    examples:
    - La empresa abre una nueva planta en Sevilla
  - name: Non-Target
    definition: The headline is not about the target company.
    examples:
    - Local team with the same name wins the cup
  - name: Spam
    definition: Junk or machine-made text with no news in it.
    examples:
    - Click here for free hot stock secrets
