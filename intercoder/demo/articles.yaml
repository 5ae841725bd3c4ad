# Every article, place, person and outlet is invented. A model wrote them, and their answers.
- title: Saltmere votes to give its lowest street back to the sea
  outlet: The Estuary Post
  date: 2026-09-02
  answers: {relevant: ["Yes"], frames: [Conflict, Economy, Human interest], tone: [2], sources: 4}
  text: |
    The council of Saltmere voted by seven to six on Tuesday night to stop repairing the sea wall along Cockle Row, making it the first town on this coast to plan the abandonment of an inhabited street because of rising seas.

    The meeting, moved to the school gymnasium to hold the crowd, lasted five hours. When the result was read out, several residents walked to the front and laid their house keys on the clerk's table.

    The wall was built after the great surge of 1953 and has been raised twice. It was overtopped once in its first fifty years, and nine times in the last six. A report for the council concluded in June that the warming climate would make such floods a monthly event each winter by the middle of the century, and that the clay beneath the wall could not bear a third raising.

    "Nobody stands for election in order to do this," said the council's leader, Imogen Thrale. "But a new wall would cost forty-one million, and the whole town raises three million a year. We would be closing the library, the pool and the day centre to buy one street about twenty years."

    Under the plan, the sixty-two houses on Cockle Row will be bought over the next decade at seventy per cent of their value before the floods began. The land will then be opened to the tide and left to become salt marsh, which engineers say will take the force out of waves before they reach the rest of the town. The regional government has promised half of the money. The other half is to be borrowed.

    Opponents say that the sums were arranged to fit a decision that had already been taken. Councillor Dov Pellerin, who led the vote against, pointed out that the marina at the other end of the bay was given a new breakwater only two years ago.

    "There was no talk of managed retreat when it was yachts," he said. "The sea is rising at both ends of this town. It is only at the poor end that we have decided to let it in." He accused the leadership of keeping a cheaper design from the public, which Ms Thrale denies.

    At number 14, Hesper Okonedo has already moved her books upstairs. She is seventy-eight, and was born in the front room. Pencil marks on the kitchen door record the heights of her three children, and beside them, in red, the height of each flood. The red marks passed her youngest son's fifth birthday last January.

    "I know what the water is doing, I have only to look at the door," she said. "I don't argue with the scientists. But they are offering me the price of half a flat in a town where I know no one. My husband is in the churchyard at the top of the road. Who is going to take him his flowers?"

    She has not been able to insure the house for four years. Her neighbours on both sides have left, and she puts their bins out each week so that the street will look lived in.

    Businesses are feeling the decision already. The chandlery closed in August, and two lenders have stopped offering mortgages anywhere in the lower town. "Buyers hear the name Saltmere and put the phone down," said Ruan Castellow, an estate agent. "I have houses thirty metres above the sea that I cannot sell."

    Eleven other towns along the estuary face the same choice within fifteen years, and several sent observers on Tuesday. The first offers to residents will be posted in the spring. The wall will be inspected until the last house is empty, but from now on it will only be patched.
- title: The town that heats itself with its flooded mine
  outlet: Northern Ledger
  date: 2026-09-04
  answers: {relevant: ["Yes"], frames: [Economy, Human interest, Science], tone: [5], sources: 3}
  text: |
    For ninety years the pit at Garrowby sent coal to the surface. Since last winter it has been sending up warm water instead, and the town's emissions from heating have fallen by more than half.

    When the mine closed and its pumps were switched off, the tunnels slowly filled. The rock around them keeps that water at nineteen degrees in every season. Two boreholes now draw it up to a shed on the old colliery yard, where heat pumps take five degrees from it and use them to bring a separate loop of clean water to seventy. The mine water goes back down, and warms again on its way through the workings.

    "People imagine something exotic, but it is a refrigerator running backwards," said Dr Anouk Verhaegen, the geologist who has monitored the scheme from the start. "For each unit of electricity that we put in, we get nearly four units of heat. We have thermometers at eleven depths, and after a full year we cannot detect any cooling of the mine at all."

    Her team's figures, published this week, show that the network avoided 6,200 tonnes of carbon dioxide in twelve months. Heating buildings accounts for about a fifth of the country's contribution to climate change, and has proved far harder to clean up than electricity. One home in four stands above an abandoned coalfield.

    Eight kilometres of insulated pipe now reach 1,400 houses, two schools and the hospital. Households pay about a quarter less than they did for gas, at a price that is fixed for five years. The scheme cost twenty-two million and belongs to the town, which expects to have repaid its loan in fourteen years, three sooner than planned.

    Cheap heat has brought employers too. A tomato grower has put up four hectares of glass beside the yard, and a commercial laundry will open in the spring. Together they will employ a hundred and sixty people, more than any business in Garrowby since the pit.

    "We spent thirty years telling investors to ignore what was under their feet," said the town's treasurer, Malachy Obuya. "Now it is the first slide in the presentation."

    The project might have failed at the outset without Wilf Tarrant. The official plans of the mine were lost in an office fire, and the first borehole struck solid rock. Mr Tarrant, who is eighty-one and was the pit's last surveyor, read about it in this newspaper and went up to his loft. He came down with nineteen notebooks in which he had recorded every roadway, in pencil, over twenty-six years.

    The second borehole was drilled where he put his finger. It broke into the main east gallery at a depth of 212 metres, within a metre of where he had said it would.

    His own terraced house was the first to be connected. He used to heat one room, and wore a coat in the others. Now he has taken up model-making in the back bedroom, and his granddaughter, who had expected to leave the town to find work, is an apprentice in the pump house.

    "I was proud of the coal, and then I was told what it had done to the world, and that was hard to hear," he said. "I lost friends down there. I like to think that the holes they dug are keeping the children warm, and doing no harm to anybody."

    Delegations from more than forty former mining towns have visited since January, and six have begun to drill. The council is now asking retired miners across the region to look in their lofts.
- title: Harbour ferry returns after eleven years of false starts
  outlet: The Estuary Post
  date: 2026-09-05
  answers: {relevant: ["No"], sources: 4}
  text: |
    At ten past six on Friday morning, a blue and white boat with forty passengers, nine bicycles and a nervous spaniel pulled away from Pilot Steps and restored a crossing that had been missing from the harbour for eleven years.

    The trip to Wrenna Point took twelve minutes. By road, around the head of the estuary and over the only bridge, it takes fifty on a good day.

    A ferry had run between the two shores since at least the fourteenth century, when the right to operate it belonged to a priory. The last private owner gave up after his boat failed an inspection, and three attempts to revive the service came to nothing. One company went bankrupt, another could not agree on a rent for the landing stage, and a third bought a vessel that turned out to sit too deep in the water to reach it at low tide.

    The new service belongs to its passengers. Some 2,300 people bought shares in a cooperative, most of them a single share each, and the harbour authority rebuilt both landings.

    "We measured the mud ourselves this time, with a pole," said the cooperative's chair, Philippa Nankervis, a retired head teacher. "I have been to a hundred and four meetings about this boat. I kept thinking that I would cry when it finally left, but I was too busy counting the life jackets."

    The boat, the Merry Prior, was found on a lake in the north, where it had carried tourists for twenty years. It came south on a lorry, and volunteers spent the winter replacing its seats and scraping off a painted monster. It is licensed for seventy people, and will cross every half hour until eight in the evening.

    Among the first passengers was Tobiah Lusk, a nurse who lives at Wrenna Point and works at the infirmary, which he can see from his bedroom window. "I have been driving thirty kilometres to get to a place that is two kilometres away," he said. "This gives me back more than an hour a day. I am going to spend it asleep."

    Shopkeepers on the far shore hope for more than commuters. The village has lost its bank, its butcher and one of its two pubs since the old ferry stopped. The remaining pub opened at dawn on Friday and gave out bacon rolls on the slipway.

    Not everyone is pleased. Residents of Pilot Street fear that passengers will leave their cars outside their doors all day, and have asked for a permit scheme. The bus company has warned that it may have to thin out the route around the estuary, on which four inland villages depend.

    "I wish the boat well, but it does not call at our village," said Greta Amory, who speaks for the parish of Coldharbour. "If it takes a third of the passengers off our bus, then we shall be the ones who are cut off."

    The cooperative needs 380 passengers a day to cover its costs. It carried 910 on Friday, though many of them went straight back again for the pleasure of it. The real test will come in February, when the tourists have gone and the wind blows up the channel.

    The skipper, Jory Penhale, whose grandfather worked the same crossing, was not worried. "He told me that there are two sandbanks and they both move," he said. "That was all the training I got from him, and it is still correct."

    A single fare is three pounds. Bicycles and dogs travel free, and so, under a clause of the priory's charter that nobody has found a way to repeal, do pilgrims.
- title: Glacier lost a tenth of its ice in three summers
  outlet: Science Dispatch
  date: 2026-09-07
  answers: {relevant: ["Yes"], frames: [Science], tone: [1], sources: 1}
  text: |
    The Orsval glacier has lost a tenth of its volume in three years, as much as in the previous twenty, according to a radar survey published on Monday.

    Winter snow used to shield the ice until August. As the climate has warmed it has been melting by June, exposing a darker surface that absorbs twice as much sunlight. For the first time, the survey found no point on the glacier where snow lasted the whole year.

    "It has no income any more, only spending," said the lead author, Dr Ilse Marrow. "Even if warming stopped today, it would be gone in about thirty years. We are no longer studying whether it will survive."
- title: Farmers block the capital over fertiliser levy
  outlet: The Daily Meridian
  date: 2026-09-08
  answers: {relevant: ["Yes"], frames: [Conflict, Economy], tone: [2], sources: 2}
  text: |
    About nine hundred tractors closed the ring road on Tuesday in protest at a levy on fertiliser, the centrepiece of the government's plan to cut greenhouse gases from farming.

    The levy would add eighteen per cent to the price. The growers' union says that a typical grain farm would lose a third of its profit, and that bread would be made from imported wheat instead.

    "The minister has never had to make a harvest pay," said the union's president, Casimir Holt. The climate minister, Renata Oyelaran, replied that the union had walked out of talks three times. "They ask for drought relief in August and block the cure in September," she said. No further talks are planned.
- title: Storm brings down trees and delays trains
  outlet: Northern Ledger
  date: 2026-09-09
  answers: {relevant: ["No"], sources: 1}
  text: |
    Gusts of up to 110 kilometres an hour brought down trees across the county overnight, and left four thousand homes without power. Nobody was hurt.

    The line between Garrowby and the coast was closed until noon, after a trampoline landed on the overhead wires. "We would ask people to tie them down," said a railway spokeswoman, Nell Farraday.

    Forecasters expect the wind to ease by this evening, and a mild, dry weekend to follow.
- title: What we owe the islands
  outlet: The Daily Meridian
  date: 2026-09-11
  answers: {relevant: ["Yes"], frames: [Morality], tone: [2], sources: 0}
  text: |
    The eleven thousand people of the Tavu Islands have burned, in their whole history, less fuel than this country burns in an afternoon. They will be the ones to lose their country to the warming sea.

    We teach children that whoever breaks a thing should mend it, or at least say sorry. We have done neither. We speak of aid, which is a word for a gift, when the honest word is debt.

    It is no defence that our grandparents did not know. We know, and we have kept both the wealth and the habit. The least that decency requires is a promise that every islander will have a home here. There is little sign that we will make it.
- title: Battery plant to hire 1,200 as climate law lifts orders
  outlet: Market Courier
  date: 2026-09-12
  answers: {relevant: ["Yes"], frames: [Economy], tone: [4], sources: 2}
  text: |
    Voltane will double its factory at Easterby and hire 1,200 people, after the new climate law obliged power companies to replace their gas reserve with storage within ten years.

    Orders have tripled since the law passed, and the cost of a grid battery has fallen by two fifths in three years. The company's shares rose by nine per cent.

    "Cutting carbon is now simply the cheaper way to run a grid," said the chief executive, Sunniva Rao. An analyst, Piet Lindqvist, was a little more careful. "The demand is real," he said. "The question is whether they can find the electricians."
- title: Central bank holds rates as prices cool
  outlet: Market Courier
  date: 2026-09-14
  answers: {relevant: ["No"], sources: 1}
  text: |
    The central bank left its main interest rate at 3.5 per cent on Monday, and hinted at a cut before the end of the year.

    Inflation fell to 2.4 per cent in August, helped by cheaper food and energy. Wages are still rising faster than the bank would like, and two of its nine rate-setters voted for an increase.

    "The climate for investment is improving, but we are not declaring victory," said the governor, Aurelio Banks. The currency was little changed.
- title: A beekeeper learns a new calendar
  outlet: Northern Ledger
  date: 2026-09-15
  answers: {relevant: ["Yes"], frames: [Human interest], tone: [3], sources: 1}
  text: |
    Marit Ellery's father left her forty hives and a diary that said when everything would flower. For the last ten years it has been wrong. Climate change has brought the willow forward by three weeks, and her bees wake to find that they have missed it.

    She lost half of her colonies in one spring, and thought of selling the rest. Instead she planted a field with flowers that bloom in turn, and began a diary of her own.

    "Some years it works and some years it doesn't," she said, lifting the lid from a hive. "Dad knew this valley by heart. I have to keep asking it."
- title: Pupils take the state to court over emissions
  outlet: The Daily Meridian
  date: 2026-09-17
  answers: {relevant: ["Yes"], frames: [Conflict, Morality], tone: [3], sources: 3}
  text: |
    Fourteen school pupils asked the constitutional court on Thursday to strike down the national climate plan, which leaves most cuts in emissions until after 2040.

    "It is not fair for one generation to have the party and another to do the washing up," said one of them, Lio Abernathy, aged sixteen. Their lawyer, Judith Sarkis, argued that the state has a duty to those who cannot yet vote. "A right that starts at eighteen is not much of a right," she told the judges.

    The government called the case a stunt by campaigners who had lost in parliament. "Judges do not write energy policy," said its counsel, Edmund Vey. A ruling is expected in the spring.
- title: Rovers reach the final in record heat
  outlet: The Estuary Post
  date: 2026-09-18
  answers: {relevant: ["No"], sources: 2}
  text: |
    Saltmere Rovers reached their first cup final in forty years on the hottest September day that the ground has known, beating Easterby 2–1 after extra time.

    Play was stopped four times for water. The winner came from a substitute, Kofi Brandt, whose shot went in off both posts. "I could hardly see by then," he said.

    The manager, Una Tregarthen, praised her side's fitness. "People will talk about global warming, but I am only thinking about the final," she said. Tickets go on sale on Monday.
- title: Restored peat bog stores carbon sooner than expected
  outlet: Science Dispatch
  date: 2026-09-20
  answers: {relevant: ["Yes"], frames: [Science], tone: [4], sources: 2}
  text: |
    A drained bog that was flooded again only six years ago is already taking more greenhouse gas from the air than it gives off, researchers have found. Models had predicted a wait of twenty years.

    Instruments on towers above Blackstane Moss sampled the air ten times a second. Methane rose at first, as feared, but fell once sphagnum moss had covered the open water.

    "Planting the moss by hand seems to be what made the difference," said Dr Emeka Strand. A colleague who was not involved, Professor Liv Haldane, called the result encouraging for the climate. "It is one site," she said, "but it is a very well measured one."
- title: Insurers withdraw from the fire belt
  outlet: Market Courier
  date: 2026-09-22
  answers: {relevant: ["Yes"], frames: [Economy, Human interest], tone: [1], sources: 2}
  text: |
    The last large insurer in the Carrow Hills will stop covering homes there in January, saying that climate change has made wildfires too frequent to price. Claims have exceeded premiums in seven of the last eight years, and house prices have fallen by a third.

    "We insure against accidents, and this is no longer an accident," said its head of risk, Valentin Roche.

    Dara Whitlock rebuilt her house after the fire of four years ago, and spent her pension on a metal roof. Without insurance her bank can call in the loan. "I did everything that they told me to," she said. "I can't stay and I can't sell. I lie awake and smell for smoke."
- title: Library finds a lost map inside a cookery book
  outlet: Northern Ledger
  date: 2026-09-23
  answers: {relevant: ["No"], sources: 1}
  text: |
    The oldest known map of Garrowby has been found in the binding of a cookery book, where it had been used as stiffening for three hundred years.

    A conservator noticed a painted windmill under a loose corner. The map shows forty houses, a gallows and a pond where the railway station now stands.

    "The binder thought that it was rubbish, and that is what saved it," said the county archivist, Osric Bell. It will be on show from November, beside a recipe for eel pie.
- title: Airport expansion splits the coalition
  outlet: The Daily Meridian
  date: 2026-09-25
  answers: {relevant: ["Yes"], frames: [Conflict, Economy], tone: [(cannot tell)], sources: 2}
  text: |
    The two governing parties failed again on Friday to agree on a second runway, which official advisers say cannot be reconciled with the country's climate targets.

    The transport minister, Hugo Danforth, says that it would bring eight thousand jobs and two billion a year in trade. "Our partners would like us to export by bicycle," he said. The environment minister, Saskia Moreau, threatened to resign. "He signed the carbon budget, and he might try reading it," she said.

    The cabinet will return to the matter in October. Officials are drafting both an approval and a refusal.
- title: Council to replace its bin lorries
  outlet: The Estuary Post
  date: 2026-09-27
  answers: {relevant: ["No"], sources: 0}
  text: |
    Twelve new bin lorries will enter service in November, replacing a fleet that broke down on more than two hundred rounds last year.

    Four of them are electric, which the council says will be quieter in the early morning and will help a little towards its climate goals. All twelve are narrow enough for the lanes of the old town.

    Collection days will change for about half of households, who will get a letter next month. Children are invited to suggest names for the lorries.
- title: Congregations pool their roofs for solar power
  outlet: Northern Ledger
  date: 2026-09-29
  answers: {relevant: ["Yes"], frames: [Economy, Morality], tone: [5], sources: 2}
  text: |
    A church, a mosque and a synagogue in Easterby have covered their roofs with solar panels, in a joint answer to climate change that twenty other congregations now plan to copy.

    "All three of our traditions say that the earth is lent to us, and that you return what you borrow in good condition," said Imam Yusuf Karaman. The Reverend Alice Thorne said that it was also a duty to neighbours abroad. "Those who did least to cause this suffer first," she said.

    The panels will pay for themselves in seven years. After that, the income of about thirty thousand a year will insulate the homes of the town's poorest families.
