-- Every hook, call, statement and failure. What it works out goes into facts, and so into the hash.
local WAVES = { { 2, 3 }, { 5, 7 } }

local function bit(holds)
  return holds and 1 or 0
end

local function first_over(list, least)
  for index, item in ipairs(list) do
    if item > least then return index end
  end
  return 0
end

on.start(function()
  facts.sums = 7 + 5 - 3 * -(1 + 1)
  -- A replay begins after the start, so the rest must come later.
  wait(0)
  facts.divided = 7 / 2 * 10 + -7 // 2 + -7 % 3
  facts.rounded = math.floor(-2.5) * 100 + math.ceil(2.5) * 10 + math.abs(-4)
  facts.root = math.floor(math.sqrt(2) * 1000) + math.min(3, 4) + math.max(30, 40)
  facts.decimals = math.floor(100001 * 0.1 * 10) + math.floor(1000.25 % 0.1 * 100) + 1 // 0.1 + 5000 % (1 / 3)
  facts.thirds = math.floor(1 / 3 * 3000) + math.floor(1000 / (1 / 7)) + 5 // (2 / 3)
  facts.order = bit(1 < 2) + 2 * bit(2 <= 1) + 4 * bit(2 > 2) + 8 * bit(2 >= 2) + 16 * bit(0.1 + 0.2 == 0.3) + 32 * bit(1 ~= 1)
  facts.logic = bit(true and not false) + 2 * bit(false or seat(9) == nil) + 4 * bit("Hall" == "hall")
  local list = { 4, 5 }
  table.insert(list, 6)
  list[1] = 9
  list[4] = WAVES[2][1]
  facts.removed = table.remove(list, 2) * 10 + table.remove(list)
  facts.list = #list * 100 + list[2] * 10 + first_over(list, 8)
  for count = 10, 1, -3 do
    if count == 1 then break elseif count > 7 then facts.loop = count else facts.loop = facts.loop * 10 + count end
  end
  local total = 0
  for _, wave in ipairs(WAVES) do total = total + wave[2] end
  facts.total = total
  local party = players()
  party[#party] = nil
  facts.party = #party + 10 * bit(enemies()[1] == nil)
  start_timer("dawn", 0.5)
  start_timer("never", 0.5)
  stop_timer("never")
end)

on.join(function(player) player.facts.joins = player.facts.joins + facts.sums end)
on.leave(function(player) player:give("coin", 2) player:hurt(10) player:heal(4) player:teleport("hall", 1, 1) end)
on.every(1, function() facts.seconds = math.floor(time()) end)
on.timer({ "dawn", "never" }, function(_, name) facts.lit = facts.lit + 1 emit("timer", name, 1.5, true) end)
on.enter("crypt", function(player, room) player.facts.far = distance(player, "altar") + bit(player.room == room) end)
on.trade("shop", function(_, _, count) facts.traded = facts.traded + count end)
on.craft(function(player) player.skills.cutting = player.skills.cutting * 5 end)
on.consume("potion", function(player) player:inflict("glow") player:grant("dash", 2) end)
can.craft("cut", function(player) return player:count("coin") > 1, "Keep a coin." end)
can.use("altar", function(player) return 1 / (2 - player.seat) > 0 and not player:suffers("glow"), "You glow." end)

on.verb("altar", "Kneel", function(player)
  player:start("hail", "altar")
  player:target("shop")
  wait(0.05)
  facts.talking = bit(player.activity == "talk")
  player:start("stop")
  player:target()
end)

on.use("altar", function(player)
  local rolls = { random(1000), random(-5, 5) }
  signal("door", "open")
  signal("urn", "damage", 0.1, 7.5)
  wait(0.2)
  facts.rolls = rolls[1] * 100 + rolls[2]
  facts.door = bit(state("door") == "open") + 2 * bit(phase("door") == "opening") + 4 * bit(is("door", "closed"))
  facts.urn = prop("urn").max_health * 100 + prop("urn").health
  facts.paid = bit(player:take("coin", 2)) + 2 * bit(player:take("coin", 99)) + 4 * bit(player:wields("axe"))
end)

on.change("door", function(by) facts.opener = by and by.seat + 1 or -1 end)
on.activate("mine", function(by, mine) facts.mine = mine.x * 100 + mine.y * 10 + mine.z remove(mine) by:hurt(12.5) end)

on.command("lay", function(player, x, y)
  spawn("mine")
  spawn("mine", "hall", x, y)
  player:teleport(copies("mine")[1])
  player:teleport("hall", x, y)
end)

on.command("hunt", function(player)
  local rats = { spawn_enemy("rat", player, 2), spawn_enemy("rat", "crypt") }
  facts.rats = #enemies("rat") * 10 + bit(rats[1].kind == "rat")
  rats[1]:hurt(99, player)
  remove(rats[2])
  wait(0)
  facts.gone = bit(rats[1].is_dead) + 2 * bit(rats[2].exists) + 4 * player:ability("dash")
  player:cure("glow")
  player:teleport("crypt")
  wait(0.1)
  player:teleport("hall")
  trigger("end")
end)

on.death("rat", function(_, killer) killer.facts.kills = 1 end)
on.trigger("end", function() facts.done = 1 end)

on.command("fail", function(player, how)
  local list = { 1 }
  if how == 0 then for _ = 1, 99999 do end
  elseif how == 1 then facts.n = 1 // (how - 1)
  elseif how == 2 then facts.n = 65536 * 65536
  elseif how == 3 then facts.n = how / 2
  elseif how == 4 then wait(-1)
  elseif how == 5 then facts.n = list[how]
  elseif how == 6 then for _ = 1, 2, how - 6 do end
  elseif how == 7 then seat(9):heal(1)
  elseif how == 8 then local rat = spawn_enemy("rat", player) remove(rat) wait(0) facts.n = rat.x
  elseif how == 9 then spawn(spawn("mine"))
  elseif how == 10 then facts.n = random(0)
  elseif how == 11 then for n = 1, 1100 do list[n] = n end wait(0)
  else for _ = 1, 1100 do trigger("flood") end
  end
  facts.survived = facts.survived + 1
end)

on.trigger("flood", function() for _ = 1, 40 do end wait(0) facts.flood = facts.flood + 1 end)
