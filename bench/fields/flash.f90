! Chemical engineering: the equilibrium flash of a mixture in every cell, by Newton's method.
module thermo
  implicit none
  integer, parameter :: species = 12
contains
  subroutine flash(z, k, vapour)
    real(8), intent(in) :: z(species), k(species)
    real(8), intent(out) :: vapour
    real(8) :: g, dg, term
    integer :: it, s
    vapour = 0.5d0
    do it = 1, 40
      g = 0; dg = 0
      do s = 1, species
        term = (k(s) - 1) / (1 + vapour * (k(s) - 1))
        g = g + z(s) * term
        dg = dg - z(s) * term**2
      end do
      if (abs(g) < 1d-12) exit
      vapour = min(0.999d0, max(0.001d0, vapour - 0.7d0 * g / dg))
    end do
  end subroutine
end module
program plant
  use thermo
  implicit none
  integer, parameter :: cells = 700000
  real(8), allocatable :: vapour(:), pressure(:)
  real(8) :: z(species), k(species)
  integer :: c, s
  allocate (vapour(cells), pressure(cells))
  do c = 1, cells
    pressure(c) = 2.2d0 + 1d-6 * c
  end do
  do c = 1, cells
    do s = 1, species
      z(s) = (1 + mod(c + s, 3)) / 24d0
      k(s) = 0.6d0 * s / pressure(c)
    end do
    call flash(z, k, vapour(c))
  end do
  print *, sum(vapour)
end program
