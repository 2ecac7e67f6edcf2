function love.conf(settings)
  settings.identity = "whim-pasture"
  settings.window.title = "whim: pasture"
  settings.window.width, settings.window.height, settings.window.msaa = 1120, 600, 4
  settings.modules.audio, settings.modules.sound, settings.modules.physics = false, false, false
end
